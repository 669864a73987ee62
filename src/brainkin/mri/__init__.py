"""The stages of the MRI study, from files on disk to divergences."""
