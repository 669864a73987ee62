"""Folds, and the figures that judge a classifier."""
