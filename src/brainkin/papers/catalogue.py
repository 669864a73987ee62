"""The papers' exhibits for each study, in the report's order."""

from brainkin.papers.biomarkers import biomarker_figures, biomarker_tables
from brainkin.papers.mri import mri_figures, mri_tables

SELECTION = [mri_figures.selection_curves, mri_tables.feature_selection]
BY_STUDY = {
    "mri": [
        mri_tables.confusion_matrices,
        mri_tables.two_class_rates,
        *SELECTION,
        mri_tables.literature,
        mri_figures.deformation,
        mri_figures.neighbours,
        mri_figures.registration_quality,
    ],
    "biomarkers": [
        biomarker_tables.published_demographics,
        biomarker_tables.best_subsets,
        biomarker_tables.published_subsets,
        biomarker_tables.wrappers,
        biomarker_figures.search_paths,
        biomarker_figures.best_and_worst,
        biomarker_figures.densities,
        biomarker_figures.regions_by_k,
        biomarker_figures.regions_by_imbalance,
        biomarker_figures.smote,
        biomarker_tables.bhattacharyya,
    ],
    "fused": SELECTION,
}
