"""Sharing a few cores among many people: what a request costs, whose turn it is, and who computes it."""
