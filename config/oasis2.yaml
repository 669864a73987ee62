# OASIS-2 (Marcus et al. 2010), several visits a person. Copy this file to the folder that holds the tables.
participants: oasis_longitudinal.csv
join:
  # Your own volumes. Without them, drop this and the last two features.
  - {file: oasis_longitudinal_hippocampus.csv, keys: {Subject ID: ID, Visit: Visit}}
# Each visit is classified by its own CDR, and all of a person's visits stay in one fold.
columns: {id: MRI ID, person: Subject ID, class: CDR, age: Age, sex: M/F}
select: {Age: {min: 60}}
# CDR 0.5 is very mild dementia. It stands in for MCI here, but is not a clinical diagnosis of it.
classes: {CN: [0], MCI: [0.5], AD: [1, 2, 3]}

biomarkers:
  features: [Age, EDUC, MMSE, eTIV, nWBV, LeftHippoVol, RightHippoVol]
