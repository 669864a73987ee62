"""Nearest-neighbour studies of ageing, MCI and Alzheimer's disease. For research, not diagnosis."""

__version__ = "0.5.0"
