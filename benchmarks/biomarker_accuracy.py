"""auto, smote_knn and logistic on the same 30 splits of three real studies."""

import common  # isort: skip

from brainkin.common.files import read_json
from brainkin.common.paths import bundled
from brainkin.config.reading import read_config


def studies() -> dict[str, dict]:
    csf = {
        "participants": "craig_schapiro_csf.csv",
        "columns": {"class": "Class"},
        "biomarkers": {"features": {"all_except": []}, "categorical": ["Genotype"]},
    }
    return {
        "OASIS-1": read_config(bundled("config/oasis1.yaml")),
        "OASIS-2": read_config(bundled("config/oasis2.yaml")),
        "CSF": csf,
    }


def main() -> None:
    rows = []
    for name, config in studies().items():
        config |= {"folder": str(common.real_data("tables")), "seed": 0}
        config["biomarkers"]["repeats"] = 6
        out = common.CACHE / "biomarkers" / name
        common.run_study(config, out, 2, "summary.json")
        summary = read_json(out / "summary.json")["biomarkers"]
        scores = [100 * summary[method]["balanced_accuracy"] for method in ("auto", "smote_knn", "logistic")]
        gaps = [summary["auto"]["differences"][other] for other in ("smote_knn", "logistic")]
        intervals = [
            "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * v for v in (gap["mean"], *gap["interval"]))) for gap in gaps
        ]
        rows.append([name, summary["auto"]["n"], *scores, *intervals])
    common.print_table(
        ["Study", "People", "auto", "smote_knn", "logistic", "auto − smote_knn", "auto − logistic"], rows
    )


if __name__ == "__main__":
    main()
