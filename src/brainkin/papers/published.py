"""Figures that the two papers publish. They are shown beside ours, and never steer a result."""

from brainkin.cohort.classes import usual_name
from brainkin.simulate.people import CLASSES
from brainkin.studies.study import Study

# The biomarker paper's Table 1 is in `simulate.people`, which draws from it.
# Other names that ADNI's files give to the same measures.
BIOMARKER_ALIASES = {
    "TOTAL11": "ADAS11",
    "TOTSCORE": "ADAS11",
    "MMSCORE": "MMSE",
    "ABETA142": "ABETA",
    "PTAU181P": "PTAU",
}
# The paper numbers its features from 1 in this order.
BIOMARKERS = ("ADAS11", "LDELTOTAL", "AVDELTOT", "MOCA", "MMSE", "ABETA", "TAU", "PTAU")
# Its Table 2: features, rank, training accuracy, k, val(P) and its deviation.
BIOMARKER_TABLE_2 = (
    ((2, 1, 5, 4, 7, 6), 1, 0.842394, 3, 0.822798, 0.015906),
    ((2, 1, 5, 4, 3, 7, 6), 2, 0.839650, 3, 0.827690, 0.022888),
    ((2, 1, 5, 4, 3, 7, 6, 8), 5, 0.839069, 3, 0.822664, 0.015332),
    ((2, 1, 5, 7, 6), 7, 0.836741, 3, 0.834542, 0.020988),
    ((2, 1, 7, 6), 25, 0.823275, 5, 0.816872, 0.017498),
    ((2, 1, 6), 49, 0.806317, 13, 0.799043, 0.010984),
    ((2, 1), 87, 0.784289, 25, 0.789773, 0.021823),
)
WRAPPER_ACCURACY = {"forward selection": 0.840648, "backward elimination": 0.847215, "hill climbing": 0.839983}
# Its Figures 4 and 5: SMOTE's neighbours, the oversampling in percent, and the Bhattacharyya distance.
BHATTACHARYYA = (
    (5, 100, 0.0013571),
    (5, 200, 0.0013571),
    (7, 100, 0.0025587),
    (9, 100, 0.0106067),
    (11, 100, 0.0022428),
)

# The MRI paper's Table 2, with true classes as rows.
MRI_CONFUSIONS = {
    "itml": ((20, 11, 9), (14, 18, 8), (2, 16, 22)),
    "diffusion_maps": ((29, 11, 0), (5, 29, 6), (0, 4, 36)),
    "sso": ((38, 2, 0), (5, 32, 3), (0, 3, 37)),
}
MRI_MOST_SELECTED = ("diffusion_left_hippocampus", "curvature_left_putamen", "overlap_left_caudate")
# Its Table 1: study, people, classes and their shares, and accuracy in percent, or its range.
MRI_LITERATURE: tuple[tuple, ...] = (
    ("Chupin et al. 2009", 605, "CN 24%, MCI 49%, AD 27%, two at a time", 60, 80),
    ("Vemuri et al. 2008", 100, "CN 50%, AD 50%", 89),
    ("Klöppel et al. 2008", 68, "CN 50%, AD 50%", 94),
    ("Zhang et al. 2011", 103, "CN 50%, AD 50%", 93),
    ("Zhang et al. 2011", 150, "CN 34%, MCI 66%", 76),
    ("Davatzikos et al. 2008", 30, "CN 50%, MCI 50%", 90),
    ("Desikan et al. 2009", 151, "CN 62%, MCI 38%", 90),
    ("Iglesias et al., the SSO paper", 120, "CN 33%, MCI 33%, AD 33%", 89),
)


def usual_biomarker(column: str) -> str:
    return BIOMARKER_ALIASES.get(column.upper(), column.upper())


def has_papers_classes(study: Study) -> bool:
    return tuple(map(usual_name, study.class_names)) == CLASSES
