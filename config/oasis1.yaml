# OASIS-1 (Marcus et al. 2007), one session a person. Copy this file to the folder that holds the tables.
participants: oasis_cross-sectional.csv
join:
  - {file: oasis_hippocampus.csv} # Your own volumes, keyed by ID. Without them, drop this and the last two features.
columns: {id: ID, class: CDR, age: Age, sex: M/F}
# Every patient is over 60, so a study that kept the younger controls would measure age.
select: {Age: {min: 60}}
# CDR 0.5 is very mild dementia. It stands in for MCI here, but is not a clinical diagnosis of it.
classes: {CN: [0], MCI: [0.5], AD: [1, 2, 3]}

biomarkers:
  features: [Age, Educ, MMSE, eTIV, nWBV, LeftHippoVol, RightHippoVol]
