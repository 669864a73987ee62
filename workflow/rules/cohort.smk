rule cohort:
    """Freeze the people, their folds and their tables' features. If the folder holds another study, archive that."""
    input:
        # Dates matter only while results are out of date: the outputs are named by the content of these files.
        [frozen(path) if this_run.is_settled else path for path in start.declarable(this_run.config_and_tables)],
    output:
        **RECORDS,
        **{paths.design_step(study): layout.design(study) for study in plan.studies},
        **{name: layout.measurements(name) for name in plan.table_features},
        **({"sources": layout.scan_list} if settings.mri else {}),
    log:
        layout.log(paths.RESULTS, "cohort"),
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        login_jobs=1,
    params:
        plan=plan,
        table_hashes=this_run.planned and this_run.planned.roster.table_hashes,
        configs=this_run.configs,
    script:
        "../scripts/cohort.py"
