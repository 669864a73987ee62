"""Every method on the OASIS-1 slabs, through the workflow: 197 real people over 60, by clinical dementia rating."""

import common  # isort: skip

import argparse

from brainkin.common.files import read_json
from brainkin.config.reading import read_config

FOLDER = common.CACHE / "real-patients"
THREE = {"CN": [0], "very mild": [0.5], "mild or worse": [1, 2]}


def summary_of(name: str, seed: int, mri: dict, **changes: object) -> dict:
    data = common.real_data("oasis1-slices")
    config = read_config(data / "study.yaml") | {"folder": str(data), "seed": seed} | changes
    config["mri"] |= {"store": str(FOLDER / "store")} | mri
    common.run_study(config, FOLDER / name, 2, "summary.json")
    return read_json(FOLDER / name / "summary.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--methods", nargs="+")
    options = parser.parse_args()
    mri, fused = (
        {"methods": options.methods} if options.methods else {},
        {"features": ["age", "education", "mmse"], "methods": ["logistic"]},
    )
    two, three = (
        summary_of("two", options.seed, mri, biomarkers=fused),
        summary_of("three", options.seed, mri, classes=THREE),
    )
    unlabelled = [
        summary_of(f"unlabelled-{at}", options.seed, {"labels": "none"}, **changes)["mri"]["auto"]
        for at, changes in enumerate([{}, {"classes": THREE}])
    ]
    results = {f"`{method}`": (found, three["mri"][method]) for method, found in two["mri"].items()}
    results["`auto`, with `labels: none`"] = tuple(unlabelled)
    results |= {f"Fused study: `{method}`": (found, None) for method, found in two["fused"].items()}
    rows = [
        [
            name,
            *(f"{value:.3f}" for value in (own["auc"], own["balanced_accuracy"])),
            f"{other['balanced_accuracy']:.3f}" if other else "",
        ]
        for name, (own, other) in results.items()
    ]
    common.print_table(["Method", "AUC", "Balanced accuracy, two classes", "Three classes"], rows)


if __name__ == "__main__":
    main()
