"""The biomarker paper's ranking of subsets, and its three wrapper searches, on all complete rows.

The best row of a ranking is optimistic, since it was picked on the splits that score it. Headline figures are nested.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from brainkin.common.files import read_record, write_tsv
from brainkin.common.progress import tracked
from brainkin.learning import metrics
from brainkin.learning.data import Features, Training
from brainkin.papers import search

if TYPE_CHECKING:
    from brainkin.papers.biomarkers.smote_knn import SmoteKnn, Validation


@dataclass(frozen=True)
class RankedSubset:
    features: list[str]
    size: int
    rank: int
    k: int
    val_p: float
    val_p_sd: float
    rank_published: int
    k_published: int
    training_accuracy: float
    val_p_by_k: dict[int, float]
    confusion: list[list[int]]


@dataclass(frozen=True)
class SearchStep:
    features: list[str]
    val_p: float


@dataclass(frozen=True)
class Search:
    path: list[SearchStep]
    best: RankedSubset


@dataclass(frozen=True)
class Ranking:
    exhaustive: bool
    subsets: list[RankedSubset]  # best first
    searches: dict[str, Search]

    @classmethod
    def load(cls, path: Path) -> Ranking:
        return read_record(path, cls)


def rank_subsets(method: SmoteKnn, features: Features, training: Training, names: list[str]) -> Ranking:
    """Past the exhaustive limit, only the subsets on the searches' paths are ranked."""
    from brainkin.papers.biomarkers.smote_knn import Validation, searched_features, smallest_subset

    validation, is_exhaustive = Validation(method, features, training), features.count <= search.EXHAUSTIVE_LIMIT
    board, pool, smallest = validation.board, searched_features(features, training), smallest_subset(features.count)
    paths = {"forward selection": search.forward_selection(board, pool)}
    if features.count <= search.BACKWARD_LIMIT:
        paths["backward elimination"] = search.backward_elimination(board, pool, smallest)
    paths["hill climbing"] = search.hill_climbing(board, pool, smallest, np.random.default_rng(method.seed))
    visited = sorted({subset for path in paths.values() for subset in path if len(subset) >= smallest})
    subsets = search.all_subsets(pool, smallest) if is_exhaustive else visited
    published = {}
    for subset in tracked("Subsets ranked", subsets, len(subsets)):
        board.best([subset])
        published[subset] = method.published_training_accuracy(features.values[:, features.columns(subset)], training)
    rows = _ranked_rows(method, validation, published, names)
    searches = {
        name: Search(
            path=[SearchStep([names[feature] for feature in subset], board.score(subset)) for subset in path],
            best=rows[board.best(subset for subset in path if subset in rows)],
        )
        for name, path in paths.items()
    }
    return Ranking(is_exhaustive, list(rows.values()), searches)


def _ranked_rows(
    method: SmoteKnn, validation: Validation, published: dict[search.Subset, np.ndarray], names: list[str]
) -> dict[search.Subset, RankedSubset]:
    """Best first. `published` holds each subset's training accuracy at every k."""
    board, rows = validation.board, {}
    by_published = sorted(published, key=lambda subset: (-published[subset].max(), len(subset), subset))
    for rank, subset in enumerate(sorted(published, key=board.order), start=1):
        confusions = validation.confusions[subset][:, board.parameter(subset)]
        rows[subset] = RankedSubset(
            features=[names[feature] for feature in subset],
            size=len(subset),
            rank=rank,
            k=method.ks[board.parameter(subset)],
            val_p=board.score(subset),
            val_p_sd=metrics.balanced_accuracy(confusions).std(ddof=1),
            rank_published=by_published.index(subset) + 1,
            k_published=method.ks[published[subset].argmax()],
            training_accuracy=published[subset].max(),
            val_p_by_k=dict(zip(method.ks, board.scores[subset], strict=True)),
            confusion=confusions.sum(axis=0).tolist(),
        )
    return rows


def write_subsets(ranking: Ranking, path: Path, *, simulated: bool) -> None:
    columns = ("size", "rank", "k", "val_p", "val_p_sd", "rank_published", "k_published", "training_accuracy")
    how = "exhaustive" if ranking.exhaustive else "wrapper searches"
    rows = (["+".join(row.features), *(getattr(row, name) for name in columns), how] for row in ranking.subsets)
    write_tsv(path, ["features", *columns, "search"], rows, simulated=simulated)
