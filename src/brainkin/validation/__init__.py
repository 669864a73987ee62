"""A saved model on another cohort."""
