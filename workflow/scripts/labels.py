"""Copy the labels that were made out of the cache."""

from snakemake.iocontainers import Snakemake

from brainkin.pipeline.jobs import job
from brainkin.pipeline.scans import publish_labels
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    scans, outputs = stored.prepared_scans, dict(zip(snakemake.params.ids, snakemake.output, strict=True))
    publish_labels(scans.cache, {outputs[scan.id]: scan for scan in scans.scans}, stored.plan.layout)
