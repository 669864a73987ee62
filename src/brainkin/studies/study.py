"""One study, once it has passed every check: some people, and the methods that are run on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from brainkin.common.paths import slug, unslug
from brainkin.common.wording import listed
from brainkin.config.settings import Settings
from brainkin.errors import InputError, Problems
from brainkin.evaluation.out_of_fold import ALL
from brainkin.features.registry import feature_sets
from brainkin.methods.method import Method
from brainkin.methods.registry import find_method
from brainkin.outcomes.registry import AnyOutcome
from brainkin.studies.cross_validation import Recipe
from brainkin.tables.cells import matching


@dataclass(frozen=True, kw_only=True)
class Study:
    name: str
    title: str
    outcome: AnyOutcome
    section: str  # the part of the config that sets its folds and subsets
    methods: list[str]  # the first is the headline, and the saved model
    features: list[str]  # the names that subsets pick from
    pools: dict[str, list[str]] = field(default_factory=dict)  # the named subsets, which can be asked for
    subsets: list[str] = field(default_factory=list)  # those of them that every run reports
    folds: int = 1
    repeats: int = 1
    rows: int
    n_numbers: int = 0  # among the biomarkers
    class_names: list[str]
    role_columns: dict[str, str]
    baseline: str | None = None  # the method that uses only the covariates, or age and sex
    baseline_columns: list[str] = field(default_factory=list)  # those that it has
    sites_left_out: list[list[str]] = field(default_factory=list)  # for each further fold

    @property
    def lead(self) -> Method:
        return self.method(self.methods[0])

    def method(self, name: str) -> Method:
        method = find_method(self.name, name, self.outcome.kind)
        return (
            replace(method, title=listed(self.baseline_columns).capitalize())
            if name == self.baseline == "age_sex"
            else method
        )

    @property
    def is_adjusted(self) -> bool:
        return self.baseline == "covariates"

    def needs(self, method: str) -> list[str]:
        """The feature sets that its folds read. The headline method is also combined with the baseline's."""
        record = self.method(method)
        reads_baseline = record.is_adjusted and (self.is_adjusted or record is self.lead)
        return [*record.needs, *(self.method(self.baseline).needs if self.baseline and reads_baseline else ())]

    @property
    def ranked(self) -> list[str]:
        """The methods for which it also ranks subsets of features."""
        return [name for name in self.methods if self.method(name).ranks_subsets]

    @property
    def n_fits(self) -> int:
        return self.folds * self.repeats

    def fold_seconds(self, method: str) -> float:
        record = self.method(method)
        alone = self.rows / self.folds * record.alone_seconds(self.rows) * (record is self.lead)
        return record.fold_seconds(self.rows, len(self.features)) + alone

    @property
    def feature_sets(self) -> list[str]:
        """Those that the chosen methods need."""
        return list(dict.fromkeys(name for method in self.methods for name in self.method(method).needs))

    @property
    def subset_wildcards(self) -> list[str]:
        return [ALL, *map(slug, self.subsets)]

    def recipe(self, settings: Settings, method: str, subset: str = ALL) -> Recipe:
        """`subset` is a wildcard."""
        record, pool = self.method(method), resolve_subset(subset, self.pools, self.features)
        return Recipe(
            outcome=self.outcome,
            classifier=record.build(settings),
            needs=record.needs,
            narrowed=[name for name in record.needs if feature_sets()[name].subsets_section == self.section],
            chosen=None if subset == ALL else [self.features[at] for at in pool.features],
            search=pool.search,
            is_adjusted=self.is_adjusted and record.is_adjusted,
            is_headline=(method, subset) == (self.methods[0], ALL),
            baseline=self.method(self.baseline).needs[0] if self.baseline and record.is_adjusted else None,
        )


def uses_maps(studies: dict[str, Study]) -> bool:
    return any("maps" in study.feature_sets for study in studies.values())


@dataclass(frozen=True)
class Pool:
    features: list[int]
    search: bool


def subset_name(wildcard: str, pools: Iterable[str]) -> str:
    return next((name for name in pools if slug(name) == wildcard), unslug(wildcard))


def resolve_subset(wildcard: str, pools: dict[str, list[str]], features: Sequence[str]) -> Pool:
    if wildcard == ALL:
        return Pool(list(range(len(features))), search=True)
    is_pool = (name := subset_name(wildcard, pools)) in pools
    patterns = pools[name] if is_pool else [unslug(part) for part in wildcard.split("+")]
    matches = {pattern: matching(pattern, features) for pattern in patterns}
    if not patterns:
        raise InputError(f"The subset {name} is empty. List its features.")
    if unmatched := [repr(pattern) for pattern, found in matches.items() if not found]:
        raise InputError(
            f"The subset {name} names {', '.join(unmatched)}, which matches no feature. "
            f"The features are {', '.join(features[:30])}."
        )
    return Pool(sorted({at for found in matches.values() for at in found}), search=is_pool)


def subset_problems(pools: dict[str, list[str]], features: Sequence[str]) -> list[str]:
    problems = Problems()
    if ALL in pools:
        problems.add(f"The subset name `{ALL}` stands for every feature. Give yours another.")
    for name in pools:
        with problems.collected():
            resolve_subset(slug(name), pools, features)
    return problems.found
