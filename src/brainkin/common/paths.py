"""The one place that names the files of a results folder and of a model. Names may hold Snakemake's wildcards."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote

# The steps that belong to no one study, feature set or method.
SIMULATION, SCANS, RANKING, GROUP_MAPS, RESULTS = "simulation", "scans", "ranking", "group-maps", "results"
LONGEST_SLUG = 80  # bytes. A file's name may hold two, and must stay under 255 while it is being written.
STATISTICS = ("t", "logp", "significant")


def slug(name: str) -> str:
    """A user's text as one safe part of a path. `unslug` gets it back, unless it was too long to keep whole."""
    whole = quote(name, safe="").replace(".", "%2E").replace("%", "=")
    if len(whole) <= LONGEST_SLUG:
        return whole
    start = re.sub(r"[^\w-]+", "_", name).encode()[: LONGEST_SLUG - 13].decode(errors="ignore")
    return f"{start}~{hashlib.sha256(name.encode()).hexdigest()[:12]}"


def unslug(part: str) -> str:
    return unquote(part.replace("=", "%"))


def design_step(study: str) -> str:
    return f"design-{study}"


def features_step(feature_set: str) -> str:
    return f"features-{feature_set}"


def method_step(study: str, method: str) -> str:
    return f"folds-{study}-{method}"


def folds_name(study: str, method: str, subset: str) -> str:
    """Of a rule's input."""
    return f"{method_step(study, method)}-{subset}"


def nulls_name(study: str, method: str) -> str:
    return f"permutations-{study}-{method}"


PAIRS, MAPS = features_step("divergences"), features_step("maps")


@dataclass(frozen=True)
class Layout:
    """What users read has fixed names. What jobs pass on is in a folder named by its step's key, so is never stale."""

    root: Path
    keys: Mapping[str, str] = field(default_factory=dict)  # by step

    # What users read.

    @property
    def summary(self) -> Path:
        return self.root / "summary.json"

    @property
    def excluded(self) -> Path:
        return self.root / "excluded.tsv"

    @property
    def provenance(self) -> Path:
        return self.root / "provenance.json"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def shareable_report(self) -> Path:
        return self.root / "report-shareable.html"

    def table(self, name: str, suffix: str) -> Path:
        return self.root / f"tables/{name}.{suffix}"

    def figure(self, name: str) -> Path:
        return self.root / f"figures/{name}.svg"

    def narrow_figure(self, name: str) -> Path:
        return self.root / f"figures/narrow/{name}.svg"

    def predictions(self, study: str) -> Path:
        return self.root / f"{study}/predictions.tsv"

    def experiment(self, study: str, method: str, subset: str) -> dict[str, Path]:
        folder = self.root / f"{study}/experiments/{method}/{subset}"
        return {"predictions": folder / "predictions.tsv", "summary": folder / "summary.json"}

    @property
    def subsets(self) -> Path:
        return self.root / "biomarkers/subsets.tsv"

    @property
    def divergences(self) -> Path:
        return self.root / "mri/divergences.npz"

    @property
    def measures(self) -> Path:
        return self.root / "mri/measures.tsv"

    @property
    def maps_template(self) -> Path:
        return self.root / "mri/maps/template.nii.gz"

    def group_map(self, name: str, reference: str, kind: str, statistic: str) -> Path:
        return self.root / f"mri/maps/{slug(name)}-vs-{slug(reference)}_{kind}_{statistic}.nii.gz"

    def made_labels(self, scan_id: str) -> Path:
        return self.root / f"mri/labels/{slug(scan_id)}.nii.gz"

    @property
    def refused(self) -> Path:
        return self.root / "mri/refused"

    @property
    def simulated(self) -> Path:
        return self.root / "simulated"

    @property
    def model(self) -> ModelLayout:
        return ModelLayout(self.root / "model")

    @property
    def replaced(self) -> Path:
        return self.root / "replaced"

    # Stores, which are keyed by content and outlive every change.

    @property
    def scan_cache(self) -> Path:
        return self.root / "work/mri/scans"

    @property
    def pair_store(self) -> Path:
        return self.root / "mri/pairs"

    @property
    def map_store(self) -> Path:
        return self.root / "work/mri/maps"

    # The folder's own records.

    @property
    def manifest(self) -> Path:
        return self.root / "made-by-brainkin.json"

    @property
    def manifest_lock(self) -> Path:
        return self.root / "work/manifest.lock"

    @property
    def lock(self) -> Path:
        return self.root / "work/lock"

    @property
    def plan(self) -> Path:
        return self.root / "work/brainkin-plan.json"

    @property
    def resolved_config(self) -> Path:
        return self.root / f"work/config-{self.keys[RESULTS]}.json"

    @property
    def scratch(self) -> list[Path]:
        """All that holds a key in its name, and so is cleared once the key has changed."""
        return [self.resolved_config, *map(self.work, self.keys), *map(self.logs, self.keys)]

    # What jobs pass on.

    def work(self, step: str) -> Path:
        return self.root / "work" / self._keyed(step)

    def logs(self, step: str) -> Path:
        return self.root / "logs" / self._keyed(step)

    def log(self, step: str, job: str) -> Path:
        return self.logs(step) / f"{job}.log"

    def _keyed(self, step: str) -> str:
        return f"{step}-{'{key}' if '{' in step else self.keys[step]}"

    @property
    def scan_list(self) -> Path:
        return self.work(SCANS) / "sources.json"

    def atlas_batch(self, batch: int | str) -> Path:
        return self.work(SCANS) / f"atlases-{batch}.json"

    def prepared_batch(self, batch: int | str) -> Path:
        return self.work(SCANS) / f"batch-{batch}.json"

    @property
    def prepared_scans(self) -> Path:
        return self.work(SCANS) / "prepared.json"

    @property
    def pair_batches(self) -> Path:
        return self.work(PAIRS) / "batches.json"

    @property
    def planned_pairs(self) -> Path:
        return self.work(PAIRS) / "planned.npz"

    def mapped_batch(self, batch: int | str) -> Path:
        return self.work(PAIRS) / f"mapped-{batch}.done"

    def compared_batch(self, batch: int | str) -> Path:
        return self.work(PAIRS) / f"compared-{batch}.done"

    @property
    def map_space(self) -> Path:
        return self.work(MAPS) / "template.npz"

    def brains_batch(self, batch: int | str) -> Path:
        return self.work(MAPS) / f"{batch}.done"

    @property
    def group_maps(self) -> Path:
        return self.work(GROUP_MAPS) / "maps.npz"

    def measurements(self, feature_set: str) -> Path:
        return self.work(features_step(feature_set)) / "values.npz"

    def design(self, study: str) -> Path:
        return self.work(design_step(study)) / "design.npz"

    def folds(self, study: str, method: str, subset: str, first: int | str, stop: int | str) -> Path:
        """Folds are numbered through all repeats."""
        return self.work(method_step(study, method)) / f"subsets/{subset}/{first}-{stop}.json"

    def null_scores(self, study: str, method: str, first: int | str, stop: int | str) -> Path:
        return self.work(method_step(study, method)) / f"permutations/{first}-{stop}.json"

    @property
    def ranking(self) -> Path:
        return self.work(RANKING) / "ranking.json"

    def roster(self, renewal: int) -> Path:
        return self.work(RESULTS) / f"roster-{renewal}.json"

    @property
    def first_lines(self) -> Path:
        return self.work(RESULTS) / "first-lines.txt"

    @property
    def run_log(self) -> Path:
        return self.logs(RESULTS) / "snakemake.log"


@dataclass(frozen=True)
class ModelLayout:
    root: Path

    @property
    def description(self) -> Path:
        return self.root / "model.json"

    @property
    def scan_index(self) -> Path:
        return self.root / "scans.json"

    @property
    def scans(self) -> Path:
        return self.root / "scans"

    @property
    def template(self) -> Path:
        return self.root / "template.nii.gz"

    @property
    def fields(self) -> Path:
        return self.root / "fields"

    def design(self, study: str) -> Path:
        return self.root / f"{study}.npz"

    def measurements(self, feature_set: str) -> Path:
        return self.root / f"features/{feature_set}.npz"


def bundled(name: str) -> Path:
    """A file of the workflow, config or profiles: inside the installed package, or else in the checkout."""
    package = Path(__file__).parents[1]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parents[1]) / name
