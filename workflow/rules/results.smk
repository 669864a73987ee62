designs = [frozen(layout.design(study)) for study in plan.studies]
scans = [layout.prepared_scans] if settings.mri else []


rule summarise:
    """Pool the folds, and record who was left out and what was run."""
    input:
        ROSTER,
        designs,
        scans,
        targets.scan_markers(plan),
        targets.result_files(plan),
        [layout.divergences] if plan.registers_pairs else [],
        [layout.measurements("maps")] if plan.maps_brains else [],
        renewal=RENEWAL,
    output:
        layout.summary,
        layout.excluded,
        layout.provenance,
        [layout.measures] if settings.mri else [],
        [layout.predictions(study) for study in plan.studies],
    log:
        layout.log(paths.RESULTS, "summarise"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        publish("pipeline.summary_jobs.write_summary", log)


rule model:
    """Save each study's headline method, with all that `brainkin predict` needs."""
    input:
        ROSTER,
        designs,
        scans,
        layout.summary,
        [layout.final_choice(name, study.lead.name) for name, study in plan.studies.items()],
        [frozen(path) for name, study in plan.studies.items() for path in plan.measurement_files(name, study.lead.name)],
        renewal=RENEWAL,
    output:
        layout.model.description,
    log:
        layout.log(paths.RESULTS, "model"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        work("model.saving.save_model", log)
