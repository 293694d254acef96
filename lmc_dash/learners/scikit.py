"""Loads scikit-learn."""

import sklearn.ensemble  # noqa: F401
