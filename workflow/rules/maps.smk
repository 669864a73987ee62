rule brain_template:
    """Take MNI's template for whole brains, or else build one from the scans."""
    input:
        scans=layout.prepared_scans,
    output:
        layout.map_space,
    log:
        layout.log(paths.MAPS, "brain_template"),
    priority: 2
    localrule: settings.mri.uses_mni
    resources:
        login_jobs=int(settings.mri.uses_mni),
        mem_mb=needs.memory(1000),
        runtime=needs.runtime(100),
    run:
        work("pipeline.map_jobs.make_template", log)


rule map_brains:
    """Register one batch of whole brains to the template. The maps go to their store."""
    input:
        scans=layout.prepared_scans,
        template=layout.map_space,
    output:
        layout.brains_batch("{batch}"),
    log:
        layout.log(paths.MAPS, "map_brains-{batch}"),
    priority: 2
    resources:
        mem_mb=needs.memory(500),
        runtime=needs.runtime(plan.n_scans / plan.scan_batches),
    run:
        work("pipeline.map_jobs.map_brains", log, int(wildcards.batch))


rule gather_maps:
    """Collect everyone's maps."""
    input:
        scans=layout.prepared_scans,
        template=layout.map_space,
        mapped=each_batch(layout.brains_batch, plan.scan_batches),
    output:
        layout.measurements("maps"),
    log:
        layout.log(paths.MAPS, "gather_maps"),
    priority: 2
    resources:
        mem_mb=needs.memory(needs.maps_megabytes(plan)),
        runtime=needs.runtime(plan.n_scans / 10),
    run:
        work("pipeline.map_jobs.gather_maps", log)


rule compare_groups:
    """Test where each class differs from the first, by permutation."""
    input:
        design=frozen(layout.design("mri")),
        maps=list(map(frozen, plan.measurement_files("mri", "auto"))),
    output:
        layout.group_maps,
    log:
        layout.log(paths.GROUP_MAPS, "compare_groups"),
    priority: 1
    resources:
        mem_mb=needs.memory(needs.maps_megabytes(plan) + 4 * min(plan.n_scans, 1000)),
        runtime=needs.runtime(min(plan.n_scans, 1000) * len(plan.studies["mri"].class_names) / 5),
    run:
        work("pipeline.map_jobs.compare_groups", log)


rule group_maps:
    """Write those maps as NIfTI."""
    input:
        renewal=RENEWAL,
        template=layout.map_space,
        maps=layout.group_maps,
        # Results are replaced only once the whole study has succeeded.
        summary=layout.summary,
    output:
        layout.maps_template,
        list(plan.group_map_files(layout).values()),
    log:
        layout.log(paths.RESULTS, "group_maps"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        publish("pipeline.map_jobs.write_group_maps", log)
