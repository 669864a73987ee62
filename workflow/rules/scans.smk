atlas_batches = each_batch(layout.atlas_batch, plan.atlas_batches)
simulated_batches = each_batch(layout.simulated_batch, plan.scan_batches if settings.simulate else 0)


if settings.simulate:

    rule simulate:
        """Make one batch of simulated scans."""
        output:
            layout.simulated_batch("{batch}"),
        log:
            layout.log(paths.SIMULATION, "simulate-{batch}"),
        resources:
            mem_mb=needs.memory(1500),
            runtime=needs.runtime(200),
        run:
            work("pipeline.scan_jobs.simulate", log, int(wildcards.batch))


rule prepare_atlases:
    """Check, align and crop the labelled scans from which others are segmented."""
    input:
        scans=frozen(layout.scan_list),
    output:
        layout.atlas_batch("{batch}"),
    log:
        layout.log(paths.SCANS, "prepare_atlases-{batch}"),
    resources:
        mem_mb=needs.memory(2500),
        runtime=needs.runtime(600),
    run:
        work("pipeline.scan_jobs.prepare_atlases", log, int(wildcards.batch))


rule prepare:
    """Check, align and crop one batch of scans, stripping and segmenting those that need it."""
    input:
        scans=frozen(layout.scan_list),
        atlases=atlas_batches,
        simulated=simulated_batches,
    output:
        layout.prepared_batch("{batch}"),
    log:
        layout.log(paths.SCANS, "prepare-{batch}"),
    resources:
        mem_mb=needs.memory(2500),
        runtime=needs.runtime(600),
    run:
        work("pipeline.scan_jobs.prepare", log, int(wildcards.batch))


rule collect_scans:
    """Check the prepared scans against each other."""
    input:
        batches=each_batch(layout.prepared_batch, plan.scan_batches),
        atlases=atlas_batches,
    output:
        layout.prepared_scans,
    log:
        layout.log(paths.SCANS, "collect_scans"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        work("pipeline.scan_jobs.collect_scans", log)


rule measure:
    """Measure one feature set on each scan alone."""
    input:
        scans=layout.prepared_scans,
    output:
        layout.measurements("{feature_set}"),
    log:
        layout.log(paths.features_step("{feature_set}"), "measure"),
    wildcard_constraints:
        feature_set="|".join(name for name, kind in feature_sets().items() if isinstance(kind, PerScanFeatures)),
    localrule: IS_SMALL
    resources:
        login_jobs=int(IS_SMALL),
        mem_mb=needs.memory(500),
        runtime=needs.runtime(plan.n_scans),
    run:
        work("pipeline.scan_jobs.measure", log, wildcards.feature_set)
