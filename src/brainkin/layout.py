"""The one place that names the files of a results folder. Names may hold Snakemake's wildcards."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote


def slug(name: str) -> str:
    """A user's text as one safe part of a path, from which `unslug` gets it back."""
    return quote(name, safe="").replace(".", "%2E").replace("%", "=")


def unslug(part: str) -> str:
    return unquote(part.replace("=", "%"))


@dataclass(frozen=True)
class Layout:
    root: Path

    @property
    def resolved_configs(self) -> Path:
        return self.root / "work/config"

    def log(self, name: str) -> Path:
        return self.root / f"logs/{name}.log"

    @property
    def simulated(self) -> Path:
        return self.root / "simulated"

    def simulated_batch(self, batch: int | str) -> Path:
        return self.root / f"work/simulated/{batch}.done"

    @property
    def scan_list(self) -> Path:
        return self.root / "work/mri/scans.json"

    @property
    def scan_cache(self) -> Path:
        return self.root / "work/mri/scans"

    @property
    def made_labels(self) -> Path:
        return self.root / "mri/labels"

    def atlas_batch(self, batch: int | str) -> Path:
        return self.root / f"work/mri/atlases/{batch}.json"

    def prepared_batch(self, batch: int | str) -> Path:
        return self.root / f"work/mri/prepared/{batch}.json"

    @property
    def plan(self) -> Path:
        return self.root / "work/mri/plan.json"

    @property
    def prepared_scans(self) -> Path:
        return self.root / "work/mri/prepared.json"

    @property
    def planned_pairs(self) -> Path:
        return self.root / "work/mri/plan.npz"

    @property
    def batch_markers(self) -> Path:
        return self.root / "work/mri/batches"

    def compared_batch(self, batch: int | str) -> Path:
        return self.batch_markers / f"compared-{batch}.done"

    def mapped_batch(self, batch: int | str) -> Path:
        return self.batch_markers / f"mapped-{batch}.done"

    @property
    def pair_store(self) -> Path:
        return self.root / "mri/pairs"

    @property
    def divergences(self) -> Path:
        return self.root / "mri/divergences.npz"

    @property
    def panel(self) -> Path:
        return self.root / "work/biomarkers/panel.npz"

    @property
    def ranking(self) -> Path:
        return self.root / "work/biomarkers/ranking.json"

    @property
    def subsets(self) -> Path:
        return self.root / "biomarkers/subsets.tsv"

    def design(self, study: str) -> Path:
        return self.root / f"work/{study}/design.npz"

    def fold(self, study: str, method: str, subset: str, repeat: int | str, fold: int | str) -> Path:
        return self.root / f"work/{study}/folds/{method}/{subset}/{repeat}-{fold}.json"

    def final_choice(self, study: str) -> Path:
        return self.root / f"work/{study}/choice.json"

    def null_scores(self, study: str, method: str, first: int | str, stop: int | str) -> Path:
        return self.root / f"work/{study}/permutations/{method}/{first}-{stop}.json"

    @property
    def model(self) -> Path:
        return self.root / "model"

    def table(self, name: str, suffix: str) -> Path:
        return self.root / f"tables/{name}.{suffix}"

    def figure(self, name: str) -> Path:
        return self.root / f"figures/{name}.svg"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def shareable_report(self) -> Path:
        return self.root / "report-shareable.html"

    def experiment(self, study: str, method: str, subset: str) -> Path:
        return self.root / f"{study}/experiments/{method}/{subset}"

    def predictions(self, study: str) -> Path:
        return self.root / f"{study}/predictions.tsv"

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
    def lock(self) -> Path:
        return self.root / "work/lock"

    @property
    def problems(self) -> Path:
        return self.root / "logs/problems.txt"


class ModelLayout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.description = root / "model.json"
        self.panel = root / "panel.npz"
        self.divergences = root / "divergences.npz"
        self.imaging = root / "scans.json"
        self.scans = root / "scans"
        self.template = root / "template.nii.gz"
        self.fields = root / "fields"

    def design(self, study: str) -> Path:
        return self.root / f"{study}.npz"


def bundled(name: str) -> Path:
    """A file of the workflow, config or profiles: inside the installed package, or else in the checkout."""
    package = Path(__file__).parent
    return (package / "bundled" if (package / "bundled").is_dir() else package.parents[1]) / name
