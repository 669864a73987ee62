from brainkin.inputs.reading import inputs_of
from brainkin.study.jobs import job
from brainkin.study.results import write_results

with job(snakemake) as (settings, _):
    write_results(inputs_of(settings))
