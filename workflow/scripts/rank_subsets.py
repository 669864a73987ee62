from brainkin.biomarkers.ranking import rank_subsets, write_ranking
from brainkin.files import write_json
from brainkin.study.experiments import load_experiment, training_of
from brainkin.study.jobs import job
from brainkin.subsets import ALL

with job(snakemake) as (settings, layout):
    classifier, design = load_experiment(settings, layout, "biomarkers", "smote_knn", ALL)
    panel, complete = classifier.panel, classifier.panel.is_complete
    ranking = rank_subsets(classifier.method, panel.features.rows(complete), training_of(design, complete), panel.names)
    write_json(layout.ranking, ranking)
    write_ranking(layout.subsets, ranking, bool(design.is_simulated))
