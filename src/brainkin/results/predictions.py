"""The table of every held-out prediction, and the columns that it shares with the table of `predict`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from brainkin.evaluation.out_of_fold import OutOfFold
from brainkin.files import write_tsv
from brainkin.learning.explanation import Explanation

VOTER_COLUMNS = ("neighbours", "neighbour_classes", "neighbour_weights")
PART_COLUMNS = ("neighbour_contributions", "remainder", "score")
CALL_COLUMNS = ("positive_share", "threshold", "call")


def voter_cells(why: Explanation, ids: Sequence[str], classes: Sequence[str]) -> list[str]:
    """`ids` and `classes` are those of the rows that the neighbours are numbered by."""
    named = (";".join(own[row] for row in why.neighbours) for own in (ids, classes))
    return [*named, ";".join(f"{weight:.4g}" for weight in why.weights)]


def part_cells(why: Explanation) -> list[Any]:
    return [";".join(f"{part:z.6f}" for part in why.contributions), why.remainder, why.score]


def call_cells(shares: Sequence[float], positive: list[int] | None, threshold: float | None) -> list[Any]:
    if threshold is None or not (shares and positive):
        return [float("nan"), float("nan"), ""]
    share = sum(shares[number] for number in positive)
    return [share, threshold, "positive" if share >= threshold else "negative"]


def write_predictions(path: Path, by_method_and_subset: dict[tuple[str, str], OutOfFold], positive: list[int]) -> None:
    design = next(iter(by_method_and_subset.values())).design
    ids, names = design.ids.tolist(), design.class_names.tolist()
    true = design.class_names[design.classes].tolist()

    def rows() -> Iterator[list[Any]]:
        for (method, subset), found in by_method_and_subset.items():
            for fold in found.folds:
                place, votes = [method, subset, fold.repeat, fold.fold], fold.votes
                for at, (row, predicted, shares) in enumerate(
                    zip(fold.rows, votes.predicted, votes.shares, strict=True)
                ):
                    why, call = (
                        votes.explanation(at),
                        call_cells(shares, positive, fold.extras.threshold if fold.extras else None),
                    )
                    said = [*voter_cells(why, ids, true), *part_cells(why), *call]
                    yield [ids[row], *place, true[row], names[predicted], *shares, *said]

    header = ["participant_id", "method", "subset", "repeat", "fold", "true", "predicted"]
    header += [*(f"share_{name}" for name in names), *VOTER_COLUMNS, *PART_COLUMNS, *CALL_COLUMNS]
    write_tsv(path, header, rows(), simulated=bool(design.is_simulated))
