"""The table of a simulated cohort."""

from dataclasses import dataclass

import numpy as np

from brainkin.config.settings import Simulate

CLASSES = ("CN", "MCI", "AD")

# The biomarker paper's Table 1: counts, then the mean and standard deviation in each class.
MALE_AND_FEMALE = ((78, 78), (220, 181), (58, 44))
BIOMARKER_TABLE_1 = {
    "education": ((16.55, 2.47), (16.18, 2.67), (15.82, 2.62)),
    "age": ((77.48, 6.42), (75.27, 7.52), (78.29, 8.29)),
    "ADAS11": ((5.87, 3.14), (9.28, 4.48), (20.37, 7.45)),
    "LDELTOTAL": ((14.52, 2.98), (9.55, 4.05), (4.61, 2.93)),
    "AVDELTOT": ((12.78, 2.27), (11.26, 3.18), (6.50, 3.95)),
    "MOCA": ((25.87, 2.47), (23.68, 3.30), (17.92, 4.45)),
    "MMSE": ((28.98, 1.30), (28.05, 1.73), (23.14, 2.14)),
    "ABETA": ((194.96, 50.74), (176.20, 51.78), (135.72, 38.95)),
    "TAU": ((67.28, 33.20), (86.04, 52.64), (133.83, 65.25)),
    "PTAU": ((34.14, 18.78), (40.68, 23.49), (55.44, 28.94)),
}
# The mean effect in each class, and its spread within a class: the classes overlap, as real ones do.
EFFECT_STEPS = (0.0, 0.5, 1.0)
EFFECT_SPREAD = 0.25
FULL_EFFECT = {"atrophy": 0.25, "shape": 3.0}  # a share of the volume; millimetres


@dataclass(frozen=True)
class SimulatedPerson:
    id: str
    number: int  # among those who have a scan
    effect_size: float


def simulate_people(settings: Simulate, seed: int) -> tuple[dict[str, list[str]], list[SimulatedPerson]]:
    """The table's columns, and those who get a scan. Biomarkers are independent draws from the paper's Table 1."""
    rng = np.random.default_rng([seed, 0])
    sizes = [max(rows, settings.scans_per_class) for rows in settings.rows_per_class]
    classes, place = np.repeat(np.arange(3), sizes), np.concatenate([np.arange(size) for size in sizes])
    order = rng.permutation(len(classes))
    classes, place = classes[order], place[order]
    ids = [f"sim-{number + 1:0{len(str(len(classes)))}}" for number in range(len(classes))]
    scanned = place < settings.scans_per_class
    male_share = np.array([male / (male + female) for male, female in MALE_AND_FEMALE])
    is_male = np.where(scanned, place % 2 == 0, rng.random(len(classes)) < male_share[classes])
    columns = {
        "participant_id": ids,
        "simulated": ["yes"] * len(ids),
        "diagnosis": [CLASSES[number] for number in classes],
        "sex": ["M" if male else "F" for male in is_male],
        "t1w": [f"scans/{name}_T1w.nii.gz" if has else "" for name, has in zip(ids, scanned, strict=True)],
        "labels": [f"scans/{name}_dseg.nii.gz" if has else "" for name, has in zip(ids, scanned, strict=True)],
    }
    for name, moments in BIOMARKER_TABLE_1.items():
        columns[name] = [f"{value:.3f}" for value in rng.normal(*np.array(moments)[classes].T)]
    severity = np.clip(rng.normal(np.array(EFFECT_STEPS)[classes], EFFECT_SPREAD), -0.4, 1.4)
    effect = severity * settings.strength * FULL_EFFECT[settings.effect]
    return columns, [
        SimulatedPerson(ids[row], at, float(effect[row])) for at, row in enumerate(np.flatnonzero(scanned))
    ]
