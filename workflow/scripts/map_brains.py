"""Store one batch of brains' maps."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import read_arrays
from brainkin.common.progress import tracked
from brainkin.mri.maps.mapping import MapStore
from brainkin.mri.maps.space import Space
from brainkin.mri.preparation.cache import PreparedScans
from brainkin.pipeline.jobs import job

snakemake: Snakemake

with job(snakemake.log[0]):
    params = snakemake.params
    scans = PreparedScans.load(snakemake.input.scans, params.preparation, params.cache)
    space = Space.of_arrays(read_arrays(snakemake.input.template))
    store, batch = (
        MapStore(params.store, space, scans.cache),
        scans.scans[int(snakemake.wildcards.batch) :: params.batches],
    )
    for scan in tracked("Brains mapped", batch, len(batch)):
        store.maps_of(scan)
