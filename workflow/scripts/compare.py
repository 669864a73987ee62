"""Store one batch of pairs' divergences."""

from numpy import array_split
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
    batches, missing = read_record(snakemake.input.batches, PairBatches), read_arrays(snakemake.input.pairs)["pairs"]
    batch = array_split(missing, batches.compare.count)[int(snakemake.wildcards.batch)]
    pairs.compute(batch, batches.id, len(missing))
