rule summarise:
    """Pool the folds, and record who was left out and what was run."""
    input:
        planning.result_files(inputs),
        [layout.divergences] if settings.mri else [],
    output:
        layout.summary,
        layout.excluded,
        layout.provenance,
        [layout.predictions(study) for study in inputs.methods],
    log:
        layout.log("summarise"),
    localrule: True
    params:
        state=states.everything(inputs),
    script:
        "../scripts/summarise.py"


rule choose:
    """Select and tune a study's leading method on all of its people."""
    input:
        layout.design("{study}"),
        measurements,
    output:
        layout.final_choice("{study}"),
    log:
        layout.log("choose/{study}"),
    priority: 1
    localrule: needs.folds_are_quick(inputs)
    resources:
        mem_mb=needs.memory(fold_megabytes),
        runtime=needs.runtime(fold_seconds),
    params:
        state=experiment_state,
        method=lambda wildcards: inputs.methods[wildcards.study][0],
    script:
        "../scripts/choose.py"


rule model:
    """Save those choices with all that `brainkin predict` needs."""
    input:
        layout.summary,
        [layout.final_choice(study) for study in inputs.methods],
    output:
        directory(layout.model),
    log:
        layout.log("model"),
    localrule: True
    params:
        state=states.everything(inputs),
    script:
        "../scripts/model.py"
