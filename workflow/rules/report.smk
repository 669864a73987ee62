from brainkin.report.sections import exhibits

PAPERS_FIGURES = [exhibit for exhibit in exhibits(plan) if exhibit.is_a_papers and not exhibit.is_table]
FINDINGS = {
    **RECORDS,
    **PREPARED,
    **designs(plan.studies),
    **folds(plan.experiments),
    **measurements(name for study in plan.studies.values() for name in study.feature_sets),
    "summary": layout.summary,
    "group_maps": layout.group_maps if plan.maps_brains else [],
    "ranking": layout.ranking if plan.ranks_subsets else [],
}


if PAPERS_FIGURES:

    rule papers_figures:
        """Draw the two papers' figures."""
        input:
            **FINDINGS,
        output:
            **exhibit_files(PAPERS_FIGURES),
        log:
            layout.log(paths.RESULTS, "papers_figures"),
        localrule: IS_SMALL
        conda:
            ENVIRONMENT
        resources:
            **COLLECTING,
        script:
            "../scripts/papers_figures.py"


rule write_report:
    """Write the tables, the other figures, and the report with and without individual people."""
    input:
        **FINDINGS,
        **{figure.name: figure.files(layout) for figure in PAPERS_FIGURES},
    output:
        **exhibit_files(exhibit for exhibit in exhibits(plan) if exhibit not in PAPERS_FIGURES),
        report=report(str(layout.report), category="Report", labels={"title": "Report"}),
        shareable=layout.shareable_report,
        first_lines=layout.first_lines,
    log:
        layout.log(paths.RESULTS, "write_report"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/write_report.py"
