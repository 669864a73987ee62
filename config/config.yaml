# The demo: a simulated cohort, small enough for a laptop. Your own config replaces this file; they never merge.
simulate:
  scans_per_class: 12
  voxel_size: 2

mri:
  voxel_size: 2
  k: 5
  folds: 3
