"""All that the rest of brainkin knows of a method. Each method's module lists its records as `METHODS`.

Planning a run imports these modules, so they import Numba and SciPy only where they use them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from brainkin.config.settings import Settings
from brainkin.methods.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class Ablation:
    """Another method that lacks one ingredient of this one. If both run, the report says whether it helped."""

    method: str
    lacks: str
    difference: str  # what the report calls the gap between the two


@dataclass(frozen=True, kw_only=True)
class Method:
    study: str
    name: str
    title: str
    outcomes: tuple[str, ...] = ("classes",)  # the kinds that it serves
    needs: tuple[str, ...]  # feature sets; only those that a chosen method needs are computed
    build: Callable[[Settings], Classifier]
    # Its sentences in the methods text, given the settings and the number of features. Each holds {methods}, which
    # becomes the titles of all the methods that share the sentence.
    describe: Callable[[Settings, int], list[str]]
    citations: Mapping[str, str] = field(default_factory=dict)
    # How many people of each class a training set must hold, by the reason for it.
    least_people: Callable[[Settings], Mapping[str, int]] = lambda _: {"a classifier needs 2": 2}
    # What a reader should know of its results, given the number of features.
    notes: Callable[[int], list[str]] = lambda _: []
    # The rough CPU time of one fold, given the numbers of rows and features. It only sizes jobs.
    fold_seconds: Callable[[int, int], float] = lambda rows, features: rows * features / 1e6
    # The same of classifying one row without the others, as the headline method does, where that is slow.
    alone_seconds: Callable[[int], float] = lambda rows: 0
    is_baseline: bool = False  # The report's first lines compare the headline method with it.
    part_of: str = ""  # A baseline that is one part of another method is compared only with that.
    ablation: Ablation | None = None
    is_pairwise: bool = False  # It holds an N×N matrix for each feature, so wide panels are beyond it.
    ranks_subsets: bool = False  # A study that runs it also ranks the subsets of its features.
    is_adjusted: bool = True  # for the config's covariates
    # If given, the config cannot name it. It runs when this holds of the config's methods.
    runs_if: Callable[[list[str]], bool] | None = None
