from brainkin.evaluation.design import Design
from brainkin.files import write_json
from brainkin.study.experiments import load_experiment
from brainkin.study.jobs import job

with job(snakemake) as (settings, layout):
    wildcards = snakemake.wildcards
    design = Design.load(layout.design(wildcards.study))
    experiment = load_experiment(settings, layout, design, wildcards.study, wildcards.method, wildcards.subset)
    write_json(snakemake.output[0], experiment.run(design, int(wildcards.repeat), int(wildcards.fold)))
