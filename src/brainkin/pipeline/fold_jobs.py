"""The jobs that select, tune and classify."""

from brainkin.evaluation.cross_validation import choose_on_everyone, everyone, null_scores, run_fold
from brainkin.evaluation.design import BY_SITE
from brainkin.evaluation.headline import Question
from brainkin.evaluation.summary import ALL
from brainkin.files import write_json
from brainkin.papers.biomarkers import ranking
from brainkin.papers.biomarkers.methods import RANKED, SampledKnn
from brainkin.results.stored import Stored


def classify(stored: Stored, study: str, method: str, subset: str, batch: range) -> None:
    (experiment, design), record, question = stored.experiment(study, method, subset), stored.plan.studies[study], None
    if (method, subset) == (record.lead.name, ALL):
        question = Question(record.positive, stored.plan.settings.clinical.aim, stored.baseline_panel(study))
    results = [
        run_fold(experiment, design, repeat, fold, None if repeat == BY_SITE else question)
        for repeat, fold in design.with_sites_left_out()[batch.start : batch.stop]
    ]
    write_json(stored.layout.folds(study, method, subset, batch.start, batch.stop), results)


def permute(stored: Stored, study: str, method: str, batch: range) -> None:
    scores = null_scores(*stored.experiment(study, method), stored.plan.settings.seed, batch)
    write_json(stored.layout.null_scores(study, method, batch.start, batch.stop), scores)


def choose(stored: Stored, study: str, method: str) -> None:
    write_json(stored.layout.final_choice(study, method), choose_on_everyone(*stored.experiment(study, method)))


def rank_subsets(stored: Stored) -> None:
    experiment, design = stored.experiment("biomarkers", RANKED)
    assert isinstance(experiment.classifier, SampledKnn)
    fold = everyone(experiment, design)
    learner, features = experiment.classifier.learner(fold), fold.panel.features.rows(fold.train)
    write_json(stored.layout.ranking, ranking.rank_subsets(learner, features, fold.training, fold.panel.names))
