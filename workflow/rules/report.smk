from brainkin.report.sections import exhibits

TABLES = [exhibit for exhibit in exhibits(plan) if exhibit.is_table]
FIGURES = [exhibit for exhibit in exhibits(plan) if not exhibit.is_table]
PAPERS_FIGURES = [figure for figure in FIGURES if figure.is_a_papers]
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


rule figures:
    """Draw the figures that every study gets."""
    input:
        **FINDINGS,
    output:
        **exhibit_files(figure for figure in FIGURES if not figure.is_a_papers),
    log:
        layout.log(paths.RESULTS, "figures"),
    localrule: IS_SMALL
    conda:
        ENVIRONMENT
    resources:
        **COLLECTING,
    script:
        "../scripts/figures.py"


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
            "../scripts/figures.py"


rule write_report:
    """Write the tables, and the report with and without individual people."""
    input:
        **FINDINGS,
        **{figure.name: figure.files(layout) for figure in FIGURES},
    output:
        **exhibit_files(TABLES),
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
