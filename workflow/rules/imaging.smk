rule list_scans:
    """Share the scans out among the batches."""
    input:
        per_scan_batch(layout.simulated_batch) if settings.simulate else [],
    output:
        layout.scan_list,
    log:
        layout.log("list_scans"),
    localrule: True
    params:
        batches=scan_batches,
        state=states.scans(inputs),
    script:
        "../scripts/list_scans.py"


rule prepare_atlases:
    """Check, align and crop the labelled scans from which others are segmented."""
    input:
        layout.scan_list,
    output:
        layout.atlas_batch("{batch}"),
    log:
        layout.log("prepare_atlases/{batch}"),
    resources:
        mem_mb=needs.memory(2500),
        runtime=needs.runtime(600),
    params:
        command=batch_command("preparing", "prepare_atlases"),
    shell:
        "{params.command:q} {log:q} {wildcards.batch}"


rule prepare:
    """Check, align and crop one batch of scans, stripping and segmenting those that need it."""
    input:
        layout.scan_list,
        [layout.atlas_batch(batch) for batch in range(costs.ATLAS_BATCHES) if inputs.atlases],
    output:
        layout.prepared_batch("{batch}"),
    log:
        layout.log("prepare/{batch}"),
    resources:
        mem_mb=needs.memory(2500),
        runtime=needs.runtime(600),
    params:
        command=batch_command("preparing", "prepare"),
    shell:
        "{params.command:q} {log:q} {wildcards.batch}"


checkpoint plan_pairs:
    """List every scan's problems, or else the work that the store lacks."""
    input:
        per_scan_batch(layout.prepared_batch),
    output:
        plan=layout.plan,
        pairs=layout.planned_pairs,
        scans=layout.prepared_scans,
    log:
        layout.log("plan_pairs"),
    localrule: True
    params:
        state=states.pairs(inputs),
    script:
        "../scripts/plan_pairs.py"


rule map_to_template:
    """On the template route, register one batch of scans to the template."""
    input:
        layout.plan,
    output:
        layout.mapped_batch("{batch}"),
    log:
        layout.log("map_to_template/{batch}"),
    resources:
        mem_mb=needs.memory(needs.registration_megabytes(inputs)),
        runtime=needs.runtime(needs.planned_seconds(inputs, "map")),
    params:
        command=batch_command("pairing", "map_to_template"),
    shell:
        "{params.command:q} {log:q} {wildcards.batch}"


rule compare:
    """Measure one batch of pairs. The numbers go to the store, which Snakemake never deletes."""
    input:
        layout.plan,
        planned("map", layout.mapped_batch),
    output:
        layout.compared_batch("{batch}"),
    log:
        layout.log("compare/{batch}"),
    resources:
        mem_mb=needs.memory(needs.registration_megabytes(inputs)),
        runtime=needs.runtime(needs.planned_seconds(inputs, "compare")),
    params:
        command=batch_command("pairing", "compare"),
    shell:
        "{params.command:q} {log:q} {wildcards.batch}"


rule gather:
    """Collect the pairs into one matrix per feature."""
    input:
        layout.plan,
        planned("compare", layout.compared_batch),
    output:
        layout.divergences,
    log:
        layout.log("gather"),
    resources:
        mem_mb=needs.memory(needs.matrices_megabytes(inputs)),
        runtime=needs.runtime(300),
    script:
        "../scripts/gather.py"
