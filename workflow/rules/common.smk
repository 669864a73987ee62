frozen, work, publish = this_run.frozen, this_run.work, this_run.publish
RENEWAL = frozen(layout.renewal)
ROSTER = frozen(layout.roster)
FOLDS = paths.method_step("{study}", "{method}")
# On a cluster these decide what runs beside Snakemake. Each such job takes one of `login_jobs`, which the profile caps.
IS_SMALL, FOLDS_ARE_QUICK = needs.is_small(plan), needs.folds_are_quick(plan)
# The resources of a step that reads all of the folds, or all of the scans.
COLLECTING = {
    "login_jobs": int(IS_SMALL),
    "mem_mb": needs.memory(needs.results_megabytes(plan)),
    "runtime": needs.runtime(needs.results_seconds(plan)),
}


def each_batch(path, count):
    return [path(batch) for batch in range(count)]


def planned(batches_of, path):
    def files(wildcards):
        checkpoints.plan_pairs.get()
        return each_batch(path, batches_of(needs.pair_batches(plan)).count)

    return files


def design(wildcards):
    return frozen(layout.design(wildcards.study))


def measurements(wildcards):
    return list(map(frozen, plan.measurement_files(wildcards.study, wildcards.method)))


def named_folds(wildcards):
    with start.exiting():
        return plan.fold_files(wildcards.study, wildcards.method, wildcards.subset)


def fold_megabytes(wildcards):
    return needs.fold_megabytes(plan, wildcards.study, wildcards.method)


def fold_seconds(wildcards):
    return needs.fold_seconds(plan, wildcards.study, wildcards.method)


def batch_of(wildcards):
    return range(int(wildcards.first), int(wildcards.stop))


def permutation_seconds(wildcards):
    return needs.study_seconds(plan, wildcards.study, wildcards.method) * len(batch_of(wildcards))


def reported(path, exhibit):
    return report(str(path), category=plan.studies[exhibit.study].title, labels={"title": exhibit.title})
