rule summarise:
    """Pool the folds, and record who was left out and what was run."""
    input:
        [planning.fold_files(inputs, study) for study in settings.studies],
        [layout.divergences] if settings.mri else [],
    output:
        layout.summary,
        layout.excluded,
        layout.provenance,
        [layout.predictions(study) for study in settings.studies],
    log:
        layout.log("summarise"),
    localrule: True
    params:
        state=planning.run_state(inputs),
    script:
        "../scripts/summarise.py"
