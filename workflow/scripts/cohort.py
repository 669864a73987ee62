"""Write what the tables say, so that no later job reads them."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_json
from brainkin.common.paths import design_step
from brainkin.pipeline.freezing import read_again, take_folder
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    inputs, planned = read_again(snakemake.params.plan, snakemake.params.table_hashes)
    take_folder(inputs, planned, snakemake.params.configs)
    for study, design in planned.designs.items():
        design.save(snakemake.output[design_step(study)])
    for feature_set, panel in inputs.panels.items():
        panel.save(snakemake.output[feature_set])
    if inputs.settings.mri:
        write_json(snakemake.output.sources, planned.scans)
    write_json(snakemake.output.roster, planned.roster)
    write_json(snakemake.output.plan, snakemake.params.plan)
