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
        batches=planning.scan_batches(inputs),
        state=planning.scans_state(inputs),
    script:
        "../scripts/list_scans.py"


rule prepare:
    """Check, align and crop one batch of scans."""
    input:
        layout.scan_list,
    output:
        layout.prepared_batch("{batch}"),
    log:
        layout.log("prepare/{batch}"),
    shell:
        "{sys.executable:q} -m brainkin.study.imaging prepare {settings.output:q} {log:q} {wildcards.batch}"


checkpoint plan_pairs:
    """List every scan's problems, or else the pairs that the store lacks."""
    input:
        per_scan_batch(layout.prepared_batch),
    output:
        plan=layout.plan,
        pairs=layout.planned_pairs,
    log:
        layout.log("plan_pairs"),
    localrule: True
    params:
        state=planning.pairs_state(inputs),
    script:
        "../scripts/plan_pairs.py"


rule compare:
    """Register one batch of pairs. The numbers go to the store, which Snakemake never deletes."""
    input:
        layout.plan,
    output:
        layout.compared_batch("{batch}"),
    log:
        layout.log("compare/{batch}"),
    shell:
        "{sys.executable:q} -m brainkin.study.imaging compare {settings.output:q} {log:q} {wildcards.batch}"


rule gather:
    """Collect the pairs into one matrix per feature."""
    input:
        layout.plan,
        compared_batches,
    output:
        layout.divergences,
    log:
        layout.log("gather"),
    script:
        "../scripts/gather.py"
