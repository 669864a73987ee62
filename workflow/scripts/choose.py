from brainkin.files import write_json
from brainkin.study.experiments import choose_on_everyone, load_experiment
from brainkin.study.jobs import job
from brainkin.subsets import ALL

with job(snakemake) as (settings, layout):
    classifier, design = load_experiment(settings, layout, snakemake.wildcards.study, snakemake.params.method, ALL)
    write_json(snakemake.output[0], choose_on_everyone(classifier, design))
