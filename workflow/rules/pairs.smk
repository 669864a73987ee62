# Measured pairs go to a store that is keyed by content. It is no rule's output, so Snakemake never deletes it.
PAIR_PARAMS = {
    **SCAN_CACHE,
    "registration": settings.mri.registration,
    "store": settings.mri.store or layout.pair_store,
}


checkpoint plan_pairs:
    """List the work that the store lacks."""
    input:
        scans=layout.prepared_scans,
    output:
        batches=layout.pair_batches,
        pairs=layout.planned_pairs,
    log:
        layout.log(paths.PAIRS, "plan_pairs"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    params:
        **PAIR_PARAMS,
    script:
        "../scripts/plan_pairs.py"


rule map_to_template:
    """On the template route, register one batch of scans to the template."""
    input:
        batches=layout.pair_batches,
        pairs=layout.planned_pairs,
        scans=layout.prepared_scans,
    output:
        touch(layout.mapped_batch("{batch}")),
    log:
        layout.log(paths.PAIRS, "map_to_template-{batch}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(needs.registration_megabytes(plan)),
        runtime=needs.runtime(lambda _: needs.pair_batches(layout.pair_batches).to_template.seconds_each),
    params:
        **PAIR_PARAMS,
    script:
        "../scripts/map_to_template.py"


rule compare:
    """Register and measure one batch of pairs."""
    input:
        batches=layout.pair_batches,
        pairs=layout.planned_pairs,
        scans=layout.prepared_scans,
        mapped=lambda _: each_batch(layout.mapped_batch, pair_batches().to_template.count),
    output:
        touch(layout.compared_batch("{batch}")),
    log:
        layout.log(paths.PAIRS, "compare-{batch}"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(needs.registration_megabytes(plan)),
        runtime=needs.runtime(lambda _: needs.pair_batches(layout.pair_batches).compare.seconds_each),
    params:
        **PAIR_PARAMS,
    script:
        "../scripts/compare.py"


rule gather:
    """Collect the pairs into one matrix per feature."""
    input:
        batches=layout.pair_batches,
        scans=layout.prepared_scans,
        compared=lambda _: each_batch(layout.compared_batch, pair_batches().compare.count),
    output:
        layout.measurements("divergences"),
    log:
        layout.log(paths.PAIRS, "gather"),
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(needs.matrices_megabytes(plan)),
        runtime=needs.runtime(300),
    params:
        **PAIR_PARAMS,
    script:
        "../scripts/gather.py"


rule divergences:
    """Put the matrices where users look for them."""
    input:
        **RECORDS,
        divergences=layout.measurements("divergences"),
        labels=LABELS,
    output:
        layout.divergences,
    log:
        layout.log(paths.RESULTS, "divergences"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/divergences.py"
