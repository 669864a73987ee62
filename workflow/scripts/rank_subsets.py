from brainkin.biomarkers.panel import Panel
from brainkin.biomarkers.ranking import rank_subsets, write_ranking
from brainkin.evaluation.design import Design
from brainkin.files import write_json
from brainkin.study.experiments import smote_knn_of, training_of
from brainkin.study.jobs import job

with job(snakemake) as (settings, layout):
    design, panel = Design.load(layout.design("biomarkers")), Panel.load(layout.panel)
    complete = ~panel.missing().any(axis=1)
    method = smote_knn_of(settings.biomarkers, complete.sum(), settings.seed)
    ranking = rank_subsets(method, panel.features.rows(complete), training_of(design, complete), panel.names)
    write_json(layout.ranking, ranking)
    write_ranking(layout.subsets, ranking, bool(design.is_simulated))
