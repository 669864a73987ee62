"""Which files of a results folder brainkin 0.2.0 made. It kept no list, so they are known by their names."""

from contextlib import suppress
from pathlib import Path

from brainkin.common.files import file_digest, intact, read_json
from brainkin.errors import DamagedFile
from brainkin.results.manifest import Contents, MadeFile

KEY = "0.2.0"
STUDIES = ("mri", "biomarkers", "fused")
TOP = "summary.json excluded.tsv provenance.json report.html report-shareable.html"
MODEL = "model.json mri.npz biomarkers.npz fused.npz panel.npz divergences.npz scans.json template.nii.gz"
TABLES = (
    "results differences classes demographics confusion_matrices two_class_rates literature feature_selection "
    "best_subsets published_subsets wrappers bhattacharyya"
)
FIGURES = (
    "accuracy confusion deformation neighbours registration_quality selection_curves search_paths best_and_worst "
    "densities regions_by_k regions_by_imbalance smote"
)
RULES = (
    "simulate list_scans prepare_atlases prepare plan_pairs map_to_template compare gather panel rank_subsets design "
    "classify permute experiment summarise choose model write_report evidence_figures mri_figures selection_figures "
    "search_figures plane_figures"
)
WORK = (
    "design.npz choice.json folds permutations panel.npz ranking.json scans.json atlases prepared prepared.json "
    "plan.json plan.npz batches"
)
HASHED = "[0-9a-f]" * 32


def contents_of(root: Path) -> Contents:
    """Empty, unless that version has run here."""
    studies = [
        study
        for study in STUDIES
        if any((root / f"work/{study}/{name}").exists() for name in ("design.npz", "scans.json"))
    ]
    with suppress(DamagedFile), intact(root):
        if read_json(root / "provenance.json")["versions"]["brainkin"] == KEY:
            # A study with no methods leaves no trace in the summary.
            studies += [*read_json(root / "summary.json"), *(["mri"] if (root / "mri/pairs").is_dir() else [])]
    if not studies:
        return Contents()
    patterns = [*TOP.split(), *(f"model/{name}" for name in MODEL.split())]
    patterns += [f"model/scans/{HASHED}.npz", f"model/fields/{HASHED}.npz"]
    if (root / "work/simulated").is_dir() or _was_simulated(root):
        patterns += [
            "simulated/participants.tsv",
            "simulated/scans/sim-*_T1w.nii.gz",
            "simulated/scans/sim-*_dseg.nii.gz",
        ]
    for study in set(studies) & set(STUDIES):
        patterns += [f"{study}/{name}" for name in ("predictions.tsv", "subsets.tsv", "divergences.npz")]
        patterns += [f"{study}/experiments/*/*/{name}" for name in ("predictions.tsv", "summary.json")]
        patterns += [f"tables/{study}_{name}.{suffix}" for name in TABLES.split() for suffix in ("tsv", "tex")]
        patterns += [f"figures/{study}_{name}.svg" for name in FIGURES.split()]
    made_labels = {file_digest(path) for path in root.glob("work/mri/scans/*.nii.gz")}
    paths = [path for pattern in patterns for path in root.glob(pattern) if path.is_file()]
    paths += [path for path in root.glob("mri/labels/*.nii.gz") if file_digest(path) in made_labels]
    scratch = ["work/config", "work/simulated", *(f"work/{study}/{name}" for study in STUDIES for name in WORK.split())]
    scratch += ["logs/problems.txt", *(f"logs/{rule}{ending}" for rule in RULES.split() for ending in ("", ".log"))]
    return Contents(
        files={path.relative_to(root).as_posix(): MadeFile.of(path, KEY) for path in paths},
        scratch=[name for name in scratch if (root / name).exists()],
    )


def _was_simulated(root: Path) -> bool:
    with suppress(DamagedFile), intact(root):
        return bool(read_json(root / "provenance.json")["config"]["simulate"])
    return False
