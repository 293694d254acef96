"""Experiments: from a data set and settings to runs, and from runs to a Result."""
