from brainkin.features.registry import per_scan_features, table_features

ENVIRONMENT = "../envs/brainkin.yaml"
if prefix := start.shell_prefix():
    shell.prefix(prefix)

# Every rule whose files users read takes these, so it runs again whenever the cohort rule does.
RECORDS = {"plan": layout.plan, "roster": plan.roster}
PREPARED = {"scans": layout.prepared_scans} if settings.mri else {}
# Those that are made come with any other result of the scans.
LABELS = [layout.made_labels(name) for name in this_run.scans.ids] if settings.mri and settings.mri.segment else []
# One method's folds, with the wildcards {study}, {method} and {key}.
FOLDS = paths.method_step("{study}", "{method}")

# On a cluster these decide what runs beside Snakemake. Each such job takes one of `login_jobs`, which the profile caps.
IS_SMALL, FOLDS_ARE_QUICK = needs.is_small(plan), needs.folds_are_quick(plan)
# The resources of a step that reads all of the folds, or all of the scans.
COLLECTING = {
    "login_jobs": int(IS_SMALL),
    "mem_mb": needs.memory(needs.results_megabytes(plan)),
    "runtime": needs.runtime(needs.results_seconds(plan)),
}


def frozen(path):
    """An output of the cohort rule that is named by its content. To write it again changes nothing."""
    return ancient(str(path))


def scan_files(sources):
    return [frozen(path) for path in start.declarable(path for source in sources for path in source.files)]


def measurements(feature_sets):
    return {
        name: frozen(layout.measurements(name)) if name in table_features() else str(layout.measurements(name))
        for name in feature_sets
    }


def designs(studies):
    return {paths.design_step(study): frozen(layout.design(study)) for study in studies}


def folds(experiments):
    return {paths.folds_name(*experiment): plan.fold_files(*experiment) for experiment in experiments}


def experiment_inputs(wildcards):
    """A method's design, and each feature set that it reads."""
    with start.exiting():
        feature_sets = plan.studies[wildcards.study].needs(wildcards.method)
    return {"design": frozen(layout.design(wildcards.study)), **measurements(feature_sets)}


def named_folds(wildcards):
    with start.exiting():
        return designs([wildcards.study]) | folds([(wildcards.study, wildcards.method, wildcards.subset)])


def recipe(wildcards):
    with start.exiting():
        return plan.studies[wildcards.study].recipe(settings, wildcards.method, wildcards.get("subset", "all"))


def numbers(wildcards):
    """Of a batch's folds, or of its permutations."""
    return range(int(wildcards.first), int(wildcards.stop))


def each_batch(path, count):
    return [path(batch) for batch in range(count)]


def pair_batches():
    """How the registrations are shared out. That is known once the checkpoint has looked in the store."""
    return needs.pair_batches(checkpoints.plan_pairs.get().output.batches)


def exhibit_files(exhibits):
    """By exhibit. The first of its files goes into Snakemake's own report."""

    def reported(exhibit, first, *others):
        category = plan.studies[exhibit.study].title
        return [report(str(first), category=category, labels={"title": exhibit.title}), *others]

    return {exhibit.name: reported(exhibit, *exhibit.files(layout)) for exhibit in exhibits}
