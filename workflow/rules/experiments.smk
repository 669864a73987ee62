rule design:
    """Fix a study's rows, classes and folds. No image work depends on it."""
    output:
        layout.design("{study}"),
    log:
        layout.log("design/{study}"),
    localrule: True
    params:
        state=lambda wildcards: states.design(inputs, wildcards.study),
    script:
        "../scripts/design.py"


rule classify:
    """Select and tune on one fold's training people, then classify the rest."""
    input:
        layout.design("{study}"),
        measurements,
    output:
        layout.fold("{study}", "{method}", "{subset}", "{repeat}", "{fold}"),
    log:
        layout.log("classify/{study}/{method}/{subset}/{repeat}-{fold}"),
    localrule: needs.folds_are_quick(inputs)
    resources:
        mem_mb=needs.memory(fold_megabytes),
        runtime=needs.runtime(fold_seconds),
    params:
        state=experiment_state,
        leads=lambda wildcards: (wildcards.method, wildcards.subset) == inputs.experiments(wildcards.study)[0],
    script:
        "../scripts/classify.py"


rule permute:
    """Repeat a method's whole cross-validation under shuffled classes."""
    input:
        layout.design("{study}"),
        measurements,
    output:
        layout.null_scores("{study}", "{method}", "{first}", "{stop}"),
    log:
        layout.log("permute/{study}/{method}/{first}-{stop}"),
    resources:
        mem_mb=needs.memory(fold_megabytes),
        runtime=needs.runtime(lambda w: needs.study_seconds(inputs, w.study) * (int(w.stop) - int(w.first))),
    params:
        state=experiment_state,
    script:
        "../scripts/permute.py"


rule experiment:
    """One method's result on one subset, to ask for by name."""
    input:
        lambda wildcards: planning.fold_files(inputs, wildcards.study, (wildcards.method, wildcards.subset)),
    output:
        predictions=layout.experiment("{study}", "{method}", "{subset}") / "predictions.tsv",
        summary=layout.experiment("{study}", "{method}", "{subset}") / "summary.json",
    log:
        layout.log("experiment/{study}/{method}/{subset}"),
    localrule: True
    script:
        "../scripts/experiment.py"
