checkpoint plan_pairs:
    """List the work that the store lacks."""
    input:
        scans=layout.prepared_scans,
    output:
        layout.pair_batches,
        layout.planned_pairs,
    log:
        layout.log(paths.PAIRS, "plan_pairs"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        work("pipeline.pair_jobs.plan_pairs", log)


rule map_to_template:
    """On the template route, register one batch of scans to the template."""
    input:
        planned=[layout.pair_batches, layout.planned_pairs],
        scans=layout.prepared_scans,
    output:
        layout.mapped_batch("{batch}"),
    log:
        layout.log(paths.PAIRS, "map_to_template-{batch}"),
    resources:
        mem_mb=needs.memory(needs.registration_megabytes(plan)),
        runtime=needs.runtime(lambda _: needs.pair_batches(plan).to_template.seconds_each),
    run:
        work("pipeline.pair_jobs.map_to_template", log, int(wildcards.batch))


rule compare:
    """Measure one batch of pairs. The numbers go to the store, which Snakemake never deletes."""
    input:
        planned=[layout.pair_batches, layout.planned_pairs],
        scans=layout.prepared_scans,
        mapped=planned(lambda batches: batches.to_template, layout.mapped_batch),
    output:
        layout.compared_batch("{batch}"),
    log:
        layout.log(paths.PAIRS, "compare-{batch}"),
    resources:
        mem_mb=needs.memory(needs.registration_megabytes(plan)),
        runtime=needs.runtime(lambda _: needs.pair_batches(plan).compare.seconds_each),
    run:
        work("pipeline.pair_jobs.compare", log, int(wildcards.batch))


rule gather:
    """Collect the pairs into one matrix per feature."""
    input:
        planned=[layout.pair_batches, layout.planned_pairs],
        scans=layout.prepared_scans,
        compared=planned(lambda batches: batches.compare, layout.compared_batch),
    output:
        layout.measurements("divergences"),
    log:
        layout.log(paths.PAIRS, "gather"),
    resources:
        mem_mb=needs.memory(needs.matrices_megabytes(plan)),
        runtime=needs.runtime(300),
    run:
        work("pipeline.pair_jobs.gather_pairs", log)


rule divergences:
    """Put the matrices where users look for them."""
    input:
        targets.scan_markers(plan),
        renewal=RENEWAL,
        matrices=layout.measurements("divergences"),
    output:
        layout.divergences,
    log:
        layout.log(paths.RESULTS, "divergences"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        publish("pipeline.pair_jobs.write_divergences", log)
