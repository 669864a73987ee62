rule summarise:
    """Pool the folds, and record who was left out and what was run."""
    input:
        **RECORDS,
        **PREPARED,
        **designs(plan.studies),
        **folds(plan.experiments),
        **{paths.nulls_name(*experiment[:2]): plan.null_files(*experiment[:2]) for experiment in plan.experiments},
        **measurements(["maps"] * plan.maps_brains + ["divergences"] * plan.registers_pairs),
        published=LABELS + [layout.divergences] * plan.registers_pairs,
    output:
        summary=layout.summary,
        excluded=layout.excluded,
        provenance=layout.provenance,
        predictions=[layout.predictions(study) for study in plan.studies],
        measures=layout.measures if settings.mri else [],
    log:
        layout.log(paths.RESULTS, "summarise"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/summarise.py"


rule model:
    """Save each study's first method, with all that `brainkin predict` needs. Its scans are named by their content."""
    input:
        **RECORDS,
        **PREPARED,
        **designs(plan.studies),
        **folds((name, study.lead.name, "all") for name, study in plan.studies.items()),
        **measurements(plan.model_feature_sets),
        summary=layout.summary,
    output:
        description=layout.model.description,
        designs=[layout.model.design(study) for study in plan.studies],
        measurements=[layout.model.measurements(name) for name in plan.model_feature_sets],
    log:
        layout.log(paths.RESULTS, "model"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/model.py"
