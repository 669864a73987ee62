rule panel:
    """Turn the chosen columns into numbers."""
    output:
        layout.panel,
    log:
        layout.log("panel"),
    localrule: True
    params:
        state=states.panel(inputs),
    script:
        "../scripts/panel.py"


rule rank_subsets:
    """The paper's ranking of feature subsets, and its wrapper searches."""
    input:
        layout.design("biomarkers"),
        layout.panel,
    output:
        layout.ranking,
        layout.subsets,
    log:
        layout.log("rank_subsets"),
    priority: 1
    resources:
        mem_mb=needs.memory(500),
        runtime=needs.runtime(5 * needs.fold_seconds(inputs, "biomarkers")),
    params:
        state=states.experiment(inputs, "biomarkers"),
    script:
        "../scripts/rank_subsets.py"
