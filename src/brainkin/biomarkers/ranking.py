"""The paper's ranking of subsets, and its three wrapper searches, on all complete rows.

The best row of a ranking is optimistic, since it was picked on the splits that score it. Headline figures are nested.
"""

from pathlib import Path
from typing import Any

import numpy as np

from brainkin.evaluation import metrics
from brainkin.files import write_tsv
from brainkin.learning import search
from brainkin.learning.features import Features, Training
from brainkin.learning.smote_knn import SmoteKnn, Validation, smallest_subset
from brainkin.progress import tracked

COLUMNS = ("features", "size", "rank", "k", "val_p", "val_p_sd", "rank_published", "k_published", "training_accuracy")


def rank_subsets(method: SmoteKnn, features: Features, training: Training, names: list[str]) -> dict[str, Any]:
    """Past the exhaustive limit, only the subsets on the searches' paths are ranked."""
    validation, is_exhaustive = Validation(method, features, training), features.count <= search.EXHAUSTIVE_LIMIT
    board, pool, smallest = validation.board, range(features.count), smallest_subset(features.count)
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
        name: {
            "path": [{"features": [names[f] for f in subset], "val_p": board.score(subset)} for subset in path],
            "best": rows[board.best(subset for subset in path if subset in rows)],
        }
        for name, path in paths.items()
    }
    return {
        "exhaustive": is_exhaustive,
        "rows": len(training.classes),
        "subsets": list(rows.values()),
        "searches": searches,
    }


def _ranked_rows(
    method: SmoteKnn, validation: Validation, published: dict[search.Subset, np.ndarray], names: list[str]
) -> dict[search.Subset, dict[str, Any]]:
    """Best first. `published` holds each subset's training accuracy at every k."""
    board, rows = validation.board, {}
    by_published = sorted(published, key=lambda subset: (-published[subset].max(), len(subset), subset))
    for rank, subset in enumerate(sorted(published, key=board.order), start=1):
        confusions = validation.confusions[subset][:, board.parameter(subset)]
        rows[subset] = {
            "features": [names[feature] for feature in subset],
            "size": len(subset),
            "rank": rank,
            "k": method.ks[board.parameter(subset)],
            "val_p": board.score(subset),
            "val_p_sd": metrics.balanced_accuracy(confusions).std(ddof=1),
            "rank_published": by_published.index(subset) + 1,
            "k_published": method.ks[published[subset].argmax()],
            "training_accuracy": published[subset].max(),
            "val_p_by_k": dict(zip(method.ks, board.scores[subset], strict=True)),
            "confusion": confusions.sum(axis=0),
        }
    return rows


def write_ranking(path: Path, ranking: dict[str, Any], is_simulated: bool) -> None:
    how = "exhaustive" if ranking["exhaustive"] else "wrapper searches"
    rows = (["+".join(row["features"]), *(row[key] for key in COLUMNS[1:]), how] for row in ranking["subsets"])
    write_tsv(path, [*COLUMNS, "search"], rows, simulated=is_simulated)
