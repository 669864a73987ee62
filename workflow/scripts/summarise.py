"""Write every study's predictions and figures of merit, with the record of the run."""

from snakemake.iocontainers import Snakemake

from brainkin.common.files import write_json
from brainkin.pipeline.collecting import provenance, write_excluded, write_measures, write_summary
from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored, output = Stored(dict(snakemake.input.items())), snakemake.output
    with publishing(stored.plan.layout) as staged:
        write_summary(stored, staged(output.summary), [staged(path) for path in output.predictions])
        write_excluded(stored, staged(output.excluded))
        write_json(staged(output.provenance), provenance(stored))
        if output.measures:
            write_measures(stored, staged(output.measures))
