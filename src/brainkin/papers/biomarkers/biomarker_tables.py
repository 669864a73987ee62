"""The biomarker paper's tables."""

from brainkin.papers import published
from brainkin.papers.biomarkers.plane import Plane, bhattacharyya_distance, has_a_plane
from brainkin.papers.biomarkers.ranking import RankedSubset, Ranking
from brainkin.report import exhibit
from brainkin.report.findings import Findings
from brainkin.report.sheets import Sheet, mean_and_deviation, number, percent
from brainkin.simulate.people import BIOMARKER_TABLE_1, CLASSES, MALE_AND_FEMALE
from brainkin.studies.study import Study

MOST_NAMED = 10


def ranking_of(found: Findings) -> Ranking:
    return Ranking.load(found.stored.files["ranking"])


def _named(features: list[str]) -> str:
    more = len(features) - MOST_NAMED
    return " + ".join(features[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _is_like_the_paper(study: Study) -> bool:
    is_shared = set(map(published.usual_biomarker, study.features)) & set(published.BIOMARKERS)
    return "smote_knn" in study.methods and published.has_papers_classes(study) and len(is_shared) > 1


def _val_p(mean: float, deviation: float) -> str:
    return mean_and_deviation(100 * mean, 100 * deviation, 1)


@exhibit.table(
    "The best subset of each size",
    "The biomarker paper's Table 2, for this cohort, in percent. The top of a ranking is optimistic. Training "
    "accuracy is leave-one-out after oversampling, and is more so: a row's synthetic children vote for it.",
    when=exhibit.runs("smote_knn"),
)
def best_subsets(found: Findings) -> Sheet:
    best: dict[int, RankedSubset] = {}
    for row in ranking_of(found).subsets:
        best.setdefault(row.size, row)
    rows = [
        [
            _named(row.features),
            row.rank,
            row.k,
            _val_p(row.val_p, row.val_p_sd),
            percent(row.training_accuracy),
        ]
        for row in best.values()
    ]
    return Sheet(["Features", "Rank", "k", "val(P)", "Training accuracy"], rows)


@exhibit.table(
    "The paper's seven subsets, beside ours",
    "Percentages. Ours are ranked, and given their k, by training accuracy, as the paper's seem to be. "
    "They are blank where this cohort lacks a feature.",
    when=_is_like_the_paper,
)
def published_subsets(found: Findings) -> Sheet:
    ours = {frozenset(map(published.usual_biomarker, row.features)): row for row in ranking_of(found).subsets}
    rows = []
    for numbers, rank, training, k, val_p, deviation in published.BIOMARKER_TABLE_2:
        names = [published.BIOMARKERS[number - 1] for number in numbers]
        own: list[int | str] = ["", "", "", ""]
        if row := ours.get(frozenset(names)):
            own = [
                row.rank_published,
                percent(row.training_accuracy),
                row.k_published,
                percent(row.val_p_by_k.get(k)),
            ]
        rows.append([_named(names), rank, percent(training), k, _val_p(val_p, deviation), *own])
    measures = [
        f"{whose} {measure}" for whose in ("Paper's", "Our") for measure in ("rank", "training accuracy", "k", "val(P)")
    ]
    return Sheet(["Features", *measures[:-1], "Our val(P) at the paper's k"], rows)


@exhibit.table(
    "Wrapper searches",
    "The best subset that each search reached, and its place in the ranking by val(P). Scores are in percent.",
    when=exhibit.runs("smote_knn"),
)
def wrappers(found: Findings) -> Sheet:
    ranking = ranking_of(found)
    header = ["Search", "Features", f"Rank of {len(ranking.subsets)}", "val(P)", "Training accuracy"]
    header, rows = header + ["Paper's accuracy"] * _is_like_the_paper(found.study), []
    for name, search in ranking.searches.items():
        best = search.best
        scores = [percent(score) for score in (best.val_p, best.training_accuracy, published.WRAPPER_ACCURACY[name])]
        rows.append([name.capitalize(), _named(best.features), best.rank, *scores][: len(header)])
    return Sheet(header, rows)


@exhibit.table(
    "How far oversampling moves a class",
    "The Bhattacharyya distance between each class and its oversampled self. The published distances are for "
    "one class, on two features that the paper does not name.",
    when=has_a_plane,
)
def bhattacharyya(found: Findings) -> Sheet:
    plane, rows, is_alike = Plane.of(found), [], _is_like_the_paper(found.study)
    for neighbours, amount, theirs in published.BHATTACHARYYA:
        pairs = (plane.oversampled(own, neighbours, amount) for own in range(found.design.n_classes))
        distances = [*(bhattacharyya_distance(*pair) for pair in pairs), *[theirs] * is_alike]
        rows.append([neighbours, amount, *(number(distance, 4) for distance in distances)])
    return Sheet(["SMOTE's k", "Added, %", *found.class_names, *["Published"] * is_alike], rows)


@exhibit.table(
    "The paper's people", "The biomarker paper's Table 1, to set beside this cohort's.", when=_is_like_the_paper
)
def published_demographics(found: Findings) -> Sheet:
    rows: list[list] = [[f"Sex: {sex}", *(counts[at] for counts in MALE_AND_FEMALE)] for at, sex in enumerate("MF")]
    rows += [[name, *(mean_and_deviation(*own, 2) for own in moments)] for name, moments in BIOMARKER_TABLE_1.items()]
    return Sheet(["Measure", *CLASSES], rows)
