"""Figures that the two papers publish. They are shown beside ours, and never steer a result."""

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
