from brainkin.files import write_json
from brainkin.study.experiments import load_experiment, null_scores
from brainkin.study.jobs import job
from brainkin.subsets import ALL

with job(snakemake) as (settings, layout):
    wildcards = snakemake.wildcards
    classifier, design = load_experiment(settings, layout, wildcards.study, wildcards.method, ALL)
    numbers = range(int(wildcards.first), int(wildcards.stop))
    write_json(snakemake.output[0], null_scores(classifier, design, settings.seed, numbers))
