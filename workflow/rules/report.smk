exhibits = catalogue.exhibits(plan)
figures = [exhibit for exhibit in exhibits if not exhibit.is_table]
tables = [exhibit for exhibit in exhibits if exhibit.is_table]
findings = [
    ROSTER,
    layout.summary,
    *designs,
    *scans,
    *targets.result_files(plan),
    *(frozen(layout.measurements(name)) for study in plan.studies.values() for name in study.feature_sets),
    *([layout.group_maps] if plan.maps_brains else []),
    *([layout.ranking] if plan.ranks_subsets else []),
]


for figure_group in sorted({figure.group for figure in figures}):

    rule:
        name:
            figure_group
        input:
            findings,
            renewal=RENEWAL,
        output:
            [reported(layout.figure(figure.name), figure) for figure in figures if figure.group == figure_group],
            [path for figure in figures if figure.group == figure_group for path in figure.files(layout)[1:]],
        log:
            layout.log(paths.RESULTS, figure_group),
        localrule: IS_SMALL
        resources:
            **COLLECTING,
        params:
            figures=figure_group,
        run:
            publish("report.saving.write_figures", log, params.figures)


rule write_report:
    """The tables, and the report with and without individual people."""
    input:
        findings,
        [path for figure in figures for path in figure.files(layout)],
        [layout.subsets] if plan.ranks_subsets else [],
        renewal=RENEWAL,
    output:
        report(str(layout.report), category="Report", labels={"title": "Report"}),
        layout.shareable_report,
        [reported(layout.table(table.name, "tsv"), table) for table in tables],
        [layout.table(table.name, "tex") for table in tables],
    log:
        layout.log(paths.RESULTS, "write_report"),
    localrule: IS_SMALL
    resources:
        **COLLECTING,
    run:
        publish("report.study_report.write_report", log)
