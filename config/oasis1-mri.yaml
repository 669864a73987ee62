# Both studies on the open OASIS-1 scans. `brainkin fetch oasis1` puts this beside the files that it names.
participants: scans.tsv
join:
  - {file: oasis_cross-sectional.csv}
columns: {id: ID, class: CDR, age: Age, sex: M/F}
# Every patient is over 60, so a study that kept the younger controls would measure age.
select: {Age: {min: 60}}
# CDR 0.5 is very mild dementia. It stands in for MCI here, but is not a clinical diagnosis of it.
classes: {CN: [0], MCI: [0.5], AD: [1, 2, 3]}

mri:
  label_scheme: neurite

biomarkers:
  features: [Age, Educ, MMSE, eTIV, nWBV]
