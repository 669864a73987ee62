# Like the pairs, each brain's maps go to a store that is keyed by content.
MAP_PARAMS = {**SCAN_CACHE, "store": settings.mri.store or layout.map_store}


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
    conda:
        ENVIRONMENT
    resources:
        login_jobs=int(settings.mri.uses_mni),
        mem_mb=needs.memory(1000),
        runtime=needs.runtime(100),
    params:
        **SCAN_CACHE,
    script:
        "../scripts/brain_template.py"


rule map_brains:
    """Register one batch of whole brains to the template."""
    input:
        scans=layout.prepared_scans,
        template=layout.map_space,
    output:
        touch(layout.brains_batch("{batch}")),
    log:
        layout.log(paths.MAPS, "map_brains-{batch}"),
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(500),
        runtime=needs.runtime(plan.n_scans / plan.scan_batches),
    params:
        **MAP_PARAMS,
        batches=plan.scan_batches,
    script:
        "../scripts/map_brains.py"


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
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(needs.maps_megabytes(plan)),
        runtime=needs.runtime(plan.n_scans / 10),
    params:
        **MAP_PARAMS,
    script:
        "../scripts/gather_maps.py"


rule compare_groups:
    """Test where each class differs from the first, by permutation."""
    input:
        **measurements(["maps", "covariates"] if settings.covariates else ["maps"]),
        design=frozen(layout.design("mri")),
    output:
        layout.group_maps,
    log:
        layout.log(paths.GROUP_MAPS, "compare_groups"),
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(needs.maps_megabytes(plan) + 4 * min(plan.n_scans, 1000)),
        runtime=needs.runtime(min(plan.n_scans, 1000) * len(plan.studies["mri"].class_names) / 5),
    params:
        seed=settings.seed,
    script:
        "../scripts/compare_groups.py"


rule group_maps:
    """Write those maps as NIfTI."""
    input:
        **RECORDS,
        template=layout.map_space,
        group_maps=layout.group_maps,
        # Results are replaced only once the whole study has succeeded.
        summary=layout.summary,
    output:
        template=layout.maps_template,
        maps=list(plan.group_map_files(layout).values()),
    log:
        layout.log(paths.RESULTS, "group_maps"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        statistics=list(plan.group_map_files(layout)),
        is_mni=settings.mri.uses_mni,
    script:
        "../scripts/group_maps.py"
