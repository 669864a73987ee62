"""Copy the labels that were made out of the cache."""

from shutil import copyfile

from snakemake.iocontainers import Snakemake

from brainkin.common.paths import SCANS
from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    scans, outputs = stored.prepared_scans, dict(zip(snakemake.params.ids, snakemake.output, strict=True))
    with publishing(stored.plan.layout, SCANS) as staged:
        for scan in scans.scans:
            if not scans.cache.made_labels(scan.file).exists():
                scans.cache.add(scan.source)
            copyfile(scans.cache.made_labels(scan.file), staged(outputs[scan.id]))
