from brainkin.papers.biomarkers.methods import RANKED


rule rank_subsets:
    """The biomarker paper's ranking of feature subsets, and its wrapper searches."""
    input:
        **measurements(plan.studies["biomarkers"].needs(RANKED)),
        design=frozen(layout.design("biomarkers")),
    output:
        layout.ranking,
    log:
        layout.log(paths.RANKING, "rank_subsets"),
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=needs.memory(needs.fold_megabytes(plan, "biomarkers", RANKED)),
        runtime=needs.runtime(plan.workload.ranking_seconds),
    params:
        recipe=plan.studies["biomarkers"].recipe(settings, RANKED),
    script:
        "../scripts/rank_subsets.py"


rule subsets:
    """The ranking as a table."""
    input:
        **RECORDS,
        ranking=layout.ranking,
        # Results are replaced only once the whole study has succeeded.
        summary=layout.summary if plan.ranks_subsets else [],
    output:
        layout.subsets,
    log:
        layout.log(paths.RESULTS, "subsets"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/subsets.py"
