rule design:
    """Fix a study's rows, classes and folds. No image work depends on it."""
    output:
        layout.design("{study}"),
    log:
        layout.log("design/{study}"),
    localrule: True
    params:
        state=lambda wildcards: planning.design_state(inputs, wildcards.study),
    script:
        "../scripts/design.py"


rule classify:
    """Select and tune on one fold's training people, then classify the rest."""
    input:
        layout.design("{study}"),
        study_data,
    output:
        layout.fold("{study}", "{method}", "{subset}", "{repeat}", "{fold}"),
    log:
        layout.log("classify/{study}/{method}/{subset}/{repeat}-{fold}"),
    params:
        state=lambda wildcards: planning.experiment_state(inputs, wildcards.study),
    script:
        "../scripts/classify.py"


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
