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


rule model:
    """Fit each study's leading method on everyone, for `brainkin predict`."""
    input:
        layout.summary,
        [measurements_of(study) for study in inputs.methods],
    output:
        directory(layout.model),
    log:
        layout.log("model"),
    localrule: needs.folds_are_quick(inputs)
    resources:
        mem_mb=needs.memory(max([needs.fold_megabytes(inputs, study) for study in inputs.methods], default=0) * 1.3),
        runtime=needs.runtime(sum(needs.fold_seconds(inputs, study) for study in inputs.methods) + 300),
    params:
        state=states.everything(inputs),
    script:
        "../scripts/model.py"
