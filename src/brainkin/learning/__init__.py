"""Neighbour classifiers and feature searches, on arrays."""
