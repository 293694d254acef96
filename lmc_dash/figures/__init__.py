"""Outcomes as Plotly figures, sentences and files.

Figures are plain dictionaries, since Plotly's classes take longer to check a figure than we take to train it.
"""
