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
