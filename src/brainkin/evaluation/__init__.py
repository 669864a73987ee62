"""Folds, the predictions that are made in them, and permutation tests."""
