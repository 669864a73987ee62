"""Large simulated studies, from files to report on two cores: many scans, whole brains, and a proteome."""

import common  # isort: skip

import argparse
import shutil

import cohorts

from brainkin.common.files import read_json

AUTO = {"methods": ["auto"]}
STUDIES = {
    "crops": lambda n: {"participants": str(cohorts.crops(n)), "mri": cohorts.CROPS | AUTO},
    "brains": lambda n: {"participants": str(cohorts.whole_brains(n)), "mri": AUTO},
    "template-route": lambda n: {
        "participants": str(cohorts.whole_brains(n)),
        "mri": {"registration": {"route": "template"}},
    },
    "proteome": lambda n: {
        "participants": str(cohorts.proteome(500, n)),
        "biomarkers": {"features": {"all_except": []}},
    },
}
DEFAULTS = ["brains=120", "template-route=120", "crops=2000", "crops=10000", "proteome=10000"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=DEFAULTS, metavar="KIND=SIZE")
    rows = []
    for name in parser.parse_args().studies:
        kind, size = name.split("=")
        shutil.rmtree(out := common.CACHE / f"scale-{kind}-{size}", ignore_errors=True)
        used = common.run_study(STUDIES[kind](int(size)), out)
        (methods,) = read_json(out / "summary.json").values()
        scores = ", ".join(f"{method} {100 * found['balanced_accuracy']:.1f}" for method, found in methods.items())
        rows.append([name, *map(round, used.values()), common.disk_megabytes(out), scores])
    common.print_table(["Study", "Wall s", "CPU s", "Peak MB", "Disk MB", "Balanced accuracy, %"], rows)


if __name__ == "__main__":
    main()
