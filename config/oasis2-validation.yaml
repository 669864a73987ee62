# OASIS-2's first visits, as a cohort on which to validate the model of oasis1.yaml:
#   brainkin validate results oasis2-validation.yaml --out validation
# Copy this file to the folder that holds the tables. Over 60 people are in both studies under different ids, and
# are found and left out.
title: The OASIS-1 model on OASIS-2
participants: oasis_longitudinal.csv
join:
  - {file: oasis_longitudinal_hippocampus.csv, keys: {Subject ID: ID, Visit: Visit}}
columns: {id: MRI ID, person: Subject ID, class: CDR, age: Age, sex: M/F}
select: {Visit: 1}
# OASIS-2 counts years of education. OASIS-1 has five levels, from less than high school to beyond college.
recode:
  EDUC: {1: {max: 11}, 2: 12, 3: {min: 13, max: 15}, 4: 16, 5: {min: 17}}
