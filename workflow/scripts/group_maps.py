"""Write the template, and each statistic of each comparison, as an image."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import read_arrays
from brainkin.evaluation.group_maps import GroupMaps
from brainkin.mri.maps.export import template_image
from brainkin.mri.maps.space import Space
from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    space = Space.of_arrays(read_arrays(snakemake.input.template))
    found, is_mni = GroupMaps.load(snakemake.input.group_maps), snakemake.params.is_mni
    with publishing(stored.plan.layout) as staged:
        template_image(space).save(staged(snakemake.output.template), is_mni=is_mni)
        for statistic, path in zip(snakemake.params.statistics, snakemake.output.maps, strict=True):
            found.of_kind(*statistic).save(staged(path), is_mni=is_mni)
