"""Read a model of format 2 (brainkin 0.2.0), 3 (0.3.0) or 4 as one of today's."""

from typing import Any

from brainkin.common.paths import ModelLayout
from brainkin.config.settings import Clinical
from brainkin.features.measurements import Measurements, Pairwise, Panel
from brainkin.mri.antspy import environment
from brainkin.mri.pairs.divergences import Divergences
from brainkin.outcomes.classes.outcome import Classes

# Format 2 does not record these versions, which had only ever been 1.
UNRECORDED = {"fields": 1, "segmentation": 1}


def described(content: dict[str, Any]) -> dict[str, Any]:
    """The content of model.json. That of today's format passes unchanged."""
    if content["format_version"] == 2:
        content = content | {"algorithms": UNRECORDED | content.get("algorithms", {})}
    if content["format_version"] <= 3 and (mri := content["settings"].get("mri")):
        mri = mri | {"correct_shading": "heads"}
        # ANTs aligned these. Where it is not installed, our alignment is as near to it as its own with another seed.
        if (content["format_version"] == 2 or mri["align"] == "rigid") and environment.is_made():
            mri["aligner"] = "ants"
        content = content | {"settings": content["settings"] | {"mri": mri}}
    if content["format_version"] <= 4:
        clinical = Clinical(**content["settings"].get("clinical", {}))
        content = content | {
            "studies": {name: _with_outcome(own, clinical) for name, own in content["studies"].items()}
        }
    return content


def _with_outcome(study: dict[str, Any], clinical: Clinical) -> dict[str, Any]:
    """Classes were the only kind."""
    names = study["cross_validated"]["classes"]
    positive = study.get("positive") or list(range(1, len(names)))
    outcome = Classes(names=names, positive=positive, aim=clinical.aim, prevalence=clinical.prevalence)
    return study | {"outcome": vars(outcome), "threshold": study.get("threshold") if study.get("positive") else None}


def measurements_of_format_2(files: ModelLayout, feature_set: str) -> Measurements:
    if feature_set == "biomarkers":
        return Panel.load(files.root / "panel.npz")
    stored = Divergences.load(files.root / "divergences.npz")
    if feature_set == "volumes":
        return Panel.of_numbers(stored.subjects, stored.structures.tolist(), stored.volumes)
    return Pairwise(stored.subjects, stored.features.tolist(), stored.values)
