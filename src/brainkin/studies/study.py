"""One study, once it has passed every check: some people, and the methods that are run on them."""

from dataclasses import dataclass, field, replace

import numpy as np

from brainkin.config.settings import Settings
from brainkin.evaluation.clinical import Outcome
from brainkin.evaluation.design import Design
from brainkin.evaluation.summary import ALL
from brainkin.features.measurements import Measurements, Panel
from brainkin.features.registry import feature_sets
from brainkin.methods.classifier import Experiment
from brainkin.methods.method import Method
from brainkin.methods.registry import find_method
from brainkin.paths import slug
from brainkin.studies.subsets import resolve_subset
from brainkin.wording import listed

RANKED = "smote_knn"  # the method whose paper ranks every subset of features


@dataclass(frozen=True, kw_only=True)
class Study:
    name: str
    title: str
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
    positive: list[int]  # the classes that count as a yes in the clinical figures

    @property
    def lead(self) -> Method:
        return self.method(self.methods[0])

    def method(self, name: str) -> Method:
        method = find_method(self.name, name)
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

    def experiment(
        self, settings: Settings, method: str, subset: str, measurements: dict[str, Measurements]
    ) -> Experiment:
        """`measurements` are by feature set, and `subset` is a wildcard."""
        record, pool = self.method(method), resolve_subset(subset, self.pools, self.features)
        chosen, narrowed = [self.features[at] for at in pool.features], []
        for name in record.needs:
            feature_set, values = feature_sets()[name], measurements[name]
            if subset != ALL and feature_set.subsets_section == self.section:
                values = values.only([at for at, own in enumerate(values.names) if feature_set.is_chosen(own, chosen)])
            narrowed.append(values)
        covariates = measurements["covariates"] if self.is_adjusted and record.is_adjusted else None
        assert isinstance(covariates, Panel | None)
        return Experiment(record.build(settings), narrowed, pool.search, covariates)


def outcome_of(method: Method, settings: Settings, training: Design, positive: list[int]) -> Outcome:
    sizes = np.bincount(training.classes, minlength=training.n_classes)
    priors = sizes / sizes.sum() if method.build(settings).is_balanced else np.ones(len(sizes))
    return Outcome(positive, priors.tolist(), settings.clinical.aim, settings.clinical.prevalence)


def uses_maps(studies: dict[str, Study]) -> bool:
    return any("maps" in study.feature_sets for study in studies.values())
