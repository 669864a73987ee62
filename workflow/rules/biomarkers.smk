rule panel:
    """Turn the chosen columns into numbers."""
    output:
        layout.panel,
    log:
        layout.log("panel"),
    localrule: True
    params:
        state=planning.panel_state(inputs),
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
    params:
        state=planning.experiment_state(inputs, "biomarkers"),
    script:
        "../scripts/rank_subsets.py"
