from brainkin.config.settings import Confirmed

# Prepared scans go to a cache that is keyed by content, so a job that runs again finds them there.
SCAN_CACHE = {"preparation": settings.mri.preparation, "cache": layout.scan_cache}


if settings.simulate:

    rule simulate:
        """Make the simulated scans, and their table."""
        input:
            # The scans have the same names under any settings, so the plan says when they are out of date.
            layout.plan if this_run.redoes_simulation else frozen(layout.plan),
        output:
            table=layout.simulated / "participants.tsv",
            scans=planning.simulated_scans(plan),
        log:
            layout.log(paths.SIMULATION, "simulate"),
        conda:
            ENVIRONMENT
        threads: min(plan.scan_batches, 8)
        resources:
            mem_mb=lambda _, threads, attempt: 2000 * threads * attempt,
            runtime=needs.runtime(plan.n_scans),
        params:
            simulation=settings.simulate,
            scheme=settings.mri.scheme,
            seed=settings.seed,
            layout=layout,
        script:
            "../scripts/simulate.py"


rule prepare_atlases:
    """Check, align and crop one batch of the labelled scans from which others are segmented."""
    input:
        lambda wildcards: scan_files(this_run.scans.atlases[int(wildcards.batch)]),
        sources=frozen(layout.scan_list),
    output:
        layout.atlas_batch("{batch}"),
    log:
        layout.log(paths.SCANS, "prepare_atlases-{batch}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(2500),
        runtime=needs.runtime(600),
    params:
        **SCAN_CACHE,
    script:
        "../scripts/prepare_atlases.py"


rule prepare:
    """Check, align and crop one batch of scans, stripping and segmenting those that need it. They go to the cache."""
    input:
        lambda wildcards: scan_files(this_run.scans.scans[int(wildcards.batch)]),
        sources=frozen(layout.scan_list),
        atlases=each_batch(layout.atlas_batch, plan.atlas_batches),
    output:
        layout.prepared_batch("{batch}"),
    log:
        layout.log(paths.SCANS, "prepare-{batch}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(2500),
        runtime=needs.runtime(1200),
    params:
        **SCAN_CACHE,
        keeps_brains=plan.maps_brains,
        layout=layout,
    script:
        "../scripts/prepare.py"


rule collect_scans:
    """Check the prepared scans against each other."""
    input:
        batches=each_batch(layout.prepared_batch, plan.scan_batches),
        atlases=each_batch(layout.atlas_batch, plan.atlas_batches),
    output:
        layout.prepared_scans,
    log:
        layout.log(paths.SCANS, "collect_scans"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        mri=settings.mri,
        cache=layout.scan_cache,
        # Simulated people may be varied copies of one real person.
        confirmed=Confirmed(different_people="all") if settings.simulate else settings.confirmed,
        layout=layout,
    script:
        "../scripts/collect_scans.py"


rule measure:
    """Measure one feature set on each scan alone."""
    input:
        scans=layout.prepared_scans,
    output:
        layout.measurements("{feature_set}"),
    log:
        layout.log(paths.features_step("{feature_set}"), "measure"),
    wildcard_constraints:
        feature_set="|".join(per_scan_features()),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        login_jobs=int(IS_SMALL),
        mem_mb=needs.memory(500),
        runtime=needs.runtime(plan.n_scans),
    params:
        **SCAN_CACHE,
        options=lambda wildcards: per_scan_features()[wildcards.feature_set].options(settings),
    script:
        "../scripts/measure.py"


if LABELS:

    rule labels:
        """Put the labels that were made where users look for them."""
        input:
            **RECORDS,
            scans=layout.prepared_scans,
        output:
            LABELS,
        log:
            layout.log(paths.SCANS, "labels"),
        localrule: IS_SMALL
        conda:
            ENVIRONMENT
        resources:
            **COLLECTING,
        params:
            ids=this_run.scans.ids,
        script:
            "../scripts/labels.py"
