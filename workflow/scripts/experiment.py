from brainkin.files import write_json
from brainkin.study.jobs import job
from brainkin.study.results import load_outcomes, write_predictions

with job(snakemake) as (_, layout):
    key = snakemake.wildcards.method, snakemake.wildcards.subset
    outcomes = load_outcomes(layout, snakemake.wildcards.study, [key])
    write_predictions(snakemake.output.predictions, outcomes)
    write_json(snakemake.output.summary, outcomes[key].figures())
