"""Simulate a cohort of scans."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from brainkin.common.paths import SIMULATION
from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.simulate.cohort import write_cohort

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    with publishing(params.layout, SIMULATION) as staged:
        folder = staged(Path(snakemake.output.table).parent)
        write_cohort(params.simulation, params.scheme, params.seed, folder, snakemake.threads)
