"""The biomarker paper: SMOTE with kNN, its ranking of subsets, and their exhibits."""
