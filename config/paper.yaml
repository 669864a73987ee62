# Both studies on simulated cohorts of the papers' sizes: 120 scans at 1 mm, and 659 rows of biomarkers.
simulate:
  scans_per_class: 40
  voxel_size: 1
  rows_per_class: [156, 401, 102]

mri:
  registration: {route: template} # The paper registers every pair; `direct` does that, in seven more minutes.

biomarkers:
  features: [ADAS11, LDELTOTAL, AVDELTOT, MOCA, MMSE, ABETA, TAU, PTAU]
