"""Iglesias et al. 2011: the self-smoothing operator, the methods that it is compared with, and their exhibits."""
