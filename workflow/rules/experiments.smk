rule classify:
    """Select and tune on a fold's training people, then classify the rest. Quick folds share a job."""
    input:
        design=design,
        measurements=measurements,
    output:
        layout.folds("{study}", "{method}", "{subset}", "{first}", "{stop}"),
    log:
        layout.log(FOLDS, "classify-{subset}-{first}-{stop}"),
    localrule: FOLDS_ARE_QUICK
    resources:
        login_jobs=int(FOLDS_ARE_QUICK),
        mem_mb=needs.memory(fold_megabytes),
        runtime=needs.runtime(lambda wildcards: fold_seconds(wildcards) * len(batch_of(wildcards))),
    run:
        work(
            "pipeline.fold_jobs.classify",
            log,
            wildcards.study,
            wildcards.method,
            wildcards.subset,
            batch_of(wildcards),
        )


rule permute:
    """Repeat a method's whole cross-validation under shuffled classes."""
    input:
        design=design,
        measurements=measurements,
    output:
        layout.null_scores("{study}", "{method}", "{first}", "{stop}"),
    log:
        layout.log(FOLDS, "permute-{first}-{stop}"),
    resources:
        mem_mb=needs.memory(fold_megabytes),
        runtime=needs.runtime(permutation_seconds),
    run:
        work("pipeline.fold_jobs.permute", log, wildcards.study, wildcards.method, batch_of(wildcards))


rule choose:
    """Select and tune a method on all of a study's people."""
    input:
        design=design,
        measurements=measurements,
    output:
        layout.final_choice("{study}", "{method}"),
    log:
        layout.log(FOLDS, "choose"),
    priority: 1
    localrule: FOLDS_ARE_QUICK
    resources:
        login_jobs=int(FOLDS_ARE_QUICK),
        mem_mb=needs.memory(fold_megabytes),
        runtime=needs.runtime(fold_seconds),
    run:
        work("pipeline.fold_jobs.choose", log, wildcards.study, wildcards.method)


rule experiment:
    """One method's result on one subset, to ask for by name."""
    input:
        renewal=RENEWAL,
        design=design,
        folds=named_folds,
    output:
        list(layout.experiment("{study}", "{method}", "{subset}")),
    log:
        layout.log(paths.RESULTS, "experiment-{study}-{method}-{subset}"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        publish("pipeline.summary_jobs.write_experiment", log, wildcards.study, wildcards.method, wildcards.subset)
