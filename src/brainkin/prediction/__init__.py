"""Classify new people with a saved model."""
