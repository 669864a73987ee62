rule classify:
    """Select and tune on a fold's training people, then predict the rest. Quick folds share a job.

    The first method's last fold trains on everyone, for the saved model.
    """
    input:
        unpack(experiment_inputs),
    output:
        layout.folds("{study}", "{method}", "{subset}", "{first}", "{stop}"),
    log:
        layout.log(FOLDS, "classify-{subset}-{first}-{stop}"),
    localrule: FOLDS_ARE_QUICK
    conda:
        ENVIRONMENT
    resources:
        login_jobs=int(FOLDS_ARE_QUICK),
        mem_mb=needs.memory(lambda wildcards: needs.fold_megabytes(plan, wildcards.study, wildcards.method)),
        runtime=needs.runtime(
            lambda wildcards: plan.studies[wildcards.study].fold_seconds(wildcards.method) * len(numbers(wildcards))
        ),
    params:
        recipe=recipe,
        folds=numbers,
    script:
        "../scripts/classify.py"


rule permute:
    """Repeat a method's whole cross-validation under shuffled outcomes."""
    input:
        unpack(experiment_inputs),
    output:
        layout.null_scores("{study}", "{method}", "{first}", "{stop}"),
    log:
        layout.log(FOLDS, "permute-{first}-{stop}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(lambda wildcards: needs.fold_megabytes(plan, wildcards.study, wildcards.method)),
        runtime=needs.runtime(
            lambda wildcards: needs.study_seconds(plan, wildcards.study, wildcards.method) * len(numbers(wildcards))
        ),
    params:
        recipe=recipe,
        permutations=numbers,
        seed=settings.seed,
    script:
        "../scripts/permute.py"


rule experiment:
    """One method's result on one subset, to ask for by name."""
    input:
        unpack(named_folds),
        **RECORDS,
    output:
        **layout.experiment("{study}", "{method}", "{subset}"),
    log:
        layout.log(paths.RESULTS, "experiment-{study}-{method}-{subset}"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/experiment.py"
