"""List the registrations that the store lacks, and share them out."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_arrays, write_json
from brainkin.mri.pairs.scan_pairs import Pairs
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job
from brainkin.pipeline.scans import share_out

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    pairs = Pairs(scans, params.registration, params.store)
    missing = pairs.missing()
    unmapped = pairs.unmapped(missing)
    write_arrays(snakemake.output.pairs, pairs=missing, unmapped=unmapped)
    write_json(snakemake.output.batches, share_out(pairs, len(unmapped), len(missing)))
