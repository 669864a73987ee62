"""What exists to reproduce the two papers. The registry of methods and the catalogue of exhibits find it by name."""
