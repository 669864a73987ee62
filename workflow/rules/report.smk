exhibits = catalogue.exhibits(inputs)
figures = [exhibit for exhibit in exhibits if not exhibit.is_table]
ranking = [layout.ranking, layout.subsets] if settings.ranks_subsets else []


for maker in sorted({figure.module for figure in figures}):

    rule:
        name:
            maker
        input:
            layout.summary,
            ranking,
        output:
            [reported(layout.figure(figure.name), figure) for figure in figures if figure.module == maker],
        log:
            layout.log(maker),
        localrule: needs.folds_are_quick(inputs)
        resources:
            mem_mb=needs.memory(needs.matrices_megabytes(inputs) + 500),
            runtime=needs.runtime(200),
        params:
            maker=maker,
            state=states.everything(inputs),
        script:
            "../scripts/figures.py"


rule write_report:
    """The tables, and the report with and without individual people."""
    input:
        layout.summary,
        ranking,
        [layout.figure(figure.name) for figure in figures],
    output:
        report(str(layout.report), category="Report", labels={"title": "Report"}),
        layout.shareable_report,
        [reported(layout.table(table.name, "tsv"), table) for table in exhibits if table.is_table],
        [layout.table(table.name, "tex") for table in exhibits if table.is_table],
    log:
        layout.log("write_report"),
    localrule: True
    params:
        state=states.everything(inputs),
    script:
        "../scripts/write_report.py"
