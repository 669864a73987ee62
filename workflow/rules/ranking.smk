from brainkin.papers.biomarkers.methods import RANKED


rule rank_subsets:
    """The paper's ranking of feature subsets, and its wrapper searches."""
    input:
        design=frozen(layout.design("biomarkers")),
        measurements=list(map(frozen, plan.measurement_files("biomarkers", RANKED))),
    output:
        layout.ranking,
    log:
        layout.log(paths.RANKING, "rank_subsets"),
    priority: 1
    resources:
        mem_mb=needs.memory(needs.fold_megabytes(plan, "biomarkers", RANKED)),
        runtime=needs.runtime(plan.workload.ranking_seconds),
    run:
        work("pipeline.fold_jobs.rank_subsets", log)


rule subsets:
    """The ranking as a table."""
    input:
        renewal=RENEWAL,
        ranking=layout.ranking,
        # Results are replaced only once the whole study has succeeded.
        summary=layout.summary if plan.ranks_subsets else [],
    output:
        layout.subsets,
    log:
        layout.log(paths.RESULTS, "subsets"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        publish("pipeline.summary_jobs.write_subsets", log)
