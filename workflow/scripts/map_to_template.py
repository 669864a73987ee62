"""Store one batch of scans' fields to the template."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import read_arrays, read_record
from brainkin.mri.pairs.scan_pairs import Pairs
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job
from brainkin.studies.plan import PairBatches

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    pairs = Pairs(scans, params.registration, params.store)
    batches, unmapped = (
        read_record(snakemake.input.batches, PairBatches),
        read_arrays(snakemake.input.pairs)["unmapped"],
    )
    pairs.map_to_template(unmapped[int(snakemake.wildcards.batch) :: batches.to_template.count])
