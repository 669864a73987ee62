"""Which files in a results folder are brainkin's, and how they are replaced."""
