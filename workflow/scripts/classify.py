from brainkin.files import write_json
from brainkin.study.experiments import load_experiment, run_fold
from brainkin.study.jobs import job

with job(snakemake) as (settings, layout):
    wildcards = snakemake.wildcards
    classifier, design = load_experiment(settings, layout, wildcards.study, wildcards.method, wildcards.subset)
    result = run_fold(classifier, design, int(wildcards.repeat), int(wildcards.fold), inductive=snakemake.params.leads)
    write_json(snakemake.output[0], result)
