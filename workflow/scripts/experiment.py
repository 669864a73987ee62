"""Pool one method's folds on one subset."""

from snakemake.iocontainers import Snakemake

from brainkin.pipeline.collecting import write_experiment
from brainkin.pipeline.jobs import job
from brainkin.results.claiming import publishing
from brainkin.studies.stored import Stored

snakemake: Snakemake

with job(snakemake.log[0]):
    stored = Stored(dict(snakemake.input.items()))
    study, method, subset = (snakemake.wildcards[name] for name in ("study", "method", "subset"))
    with publishing(stored.plan.layout) as staged:
        predictions, summary = staged(snakemake.output.predictions), staged(snakemake.output.summary)
        write_experiment(stored, study, method, subset, predictions, summary)
