# One failed job stops no other, and the same command finishes an interrupted run.
keep-going: true
rerun-incomplete: true
# The workflow takes a lock of its own, which a killed run does not leave behind.
nolock: true
# The default scheduler solves an optimisation problem at every step, which is slow with thousands of jobs.
scheduler: greedy
