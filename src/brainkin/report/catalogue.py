"""Every table and figure: its file name, its caption, and when it is made. The Snakefile reads this."""

from dataclasses import dataclass, replace

from brainkin import papers
from brainkin.cohort.classes import usual_name
from brainkin.inputs.checked import Inputs
from brainkin.learning.search import EXHAUSTIVE_LIMIT

STUDY_TITLES = {"mri": "MRI study", "biomarkers": "Biomarker study", "fused": "MRI and biomarkers together"}


@dataclass(frozen=True)
class Exhibit:
    module: str  # of this package; its function `maker` makes the exhibit
    maker: str
    title: str
    caption: str
    needs: str = ""  # a key of `_conditions`
    shows_people: bool = False  # and so stays out of the shareable report
    study: str = ""

    @property
    def name(self) -> str:
        return f"{self.study}_{self.maker}"

    @property
    def is_table(self) -> bool:
        return self.module.endswith("tables")


EVIDENCE = [
    Exhibit(
        "evidence_figures",
        "accuracy",
        "Balanced accuracy of each method",
        "Dots are pooled out-of-fold results, with conditional 95% intervals. Ticks are single repeats. "
        "Grey bands hold 95% of the scores under shuffled classes, where that test was run.",
    ),
    Exhibit(
        "evidence_tables",
        "results",
        "Results",
        "Percentages. All selection and tuning happen inside the training people. Intervals resample people with the "
        "models held fixed, so they are somewhat too narrow. p is from permutations that repeat all selection.",
    ),
    Exhibit(
        "evidence_tables",
        "differences",
        "Paired differences",
        "Points of balanced accuracy, on the same people and folds, with conditional 95% intervals.",
        needs="rivals",
    ),
    Exhibit(
        "evidence_figures",
        "confusion",
        "Confusion matrices",
        "Counts pooled over folds and repeats; rows are true classes.",
    ),
    Exhibit(
        "evidence_tables", "classes", "Each class against the rest", "Percentages, with conditional 95% intervals."
    ),
    Exhibit(
        "evidence_tables",
        "demographics",
        "Demographics",
        "Counts of rows, and mean ± standard deviation. p compares the classes on each person's first row, by "
        "Kruskal–Wallis or χ². In the biomarker study this is the paper's Table 1.",
    ),
]
MRI = [
    Exhibit(
        "mri_tables",
        "confusion_matrices",
        "Confusion matrices beside the published ones",
        "The MRI paper's Table 2. Its 120 ADNI subjects are not listed, so its figures cannot be confirmed.",
    ),
    Exhibit(
        "mri_tables",
        "two_class_rates",
        "Derived two-class rates",
        "The MRI paper's section 4.2: percent correct among two classes, when a prediction of the third is relabelled.",
        needs="papers_classes",
    ),
    Exhibit(
        "mri_tables", "literature", "Other studies, as context", "The MRI paper's Table 1. Each used other people."
    ),
    Exhibit(
        "mri_figures",
        "deformation",
        "A deformation, with its curvature and diffusion",
        "The MRI paper's Figure 1. The outline is the structure in the first scan, over which both maps are summed.",
        shows_people=True,
    ),
    Exhibit(
        "mri_figures",
        "neighbours",
        "A person and their neighbours, before and after diffusion",
        "The MRI paper's Figure 3, seen from above and in front. The person is the first of their class, not a "
        "chosen example. Hippocampus is green, caudate blue and putamen red.",
        needs="sso",
        shows_people=True,
    ),
    Exhibit(
        "mri_figures",
        "registration_quality",
        "Registration quality",
        "Dice of the structures after registration. Labels play no part in it, so this is an independent check.",
    ),
]
SELECTION = [
    Exhibit(
        "selection_figures",
        "selection_curves",
        "Accuracy against the number of features, and against p",
        "The MRI paper's Figure 2. Each line is one fold's leave-one-out score on its training people; a star marks "
        "its choice. These scores chose the model, so they are optimistic.",
        needs="sso",
    ),
    Exhibit(
        "mri_tables",
        "feature_selection",
        "How often each feature was selected",
        "Percent of folds. The last column ranks the three features that the MRI paper selected most often.",
        needs="selection",
    ),
]
BIOMARKERS = [
    Exhibit(
        "biomarker_tables",
        "best_subsets",
        "The best subset of each size",
        "The biomarker paper's Table 2, for this cohort, in percent. The top of a ranking is optimistic. Training "
        "accuracy is leave-one-out after oversampling, and is more so: a row's synthetic children vote for it.",
        needs="ranking",
    ),
    Exhibit(
        "biomarker_tables",
        "published_subsets",
        "The paper's seven subsets, beside ours",
        "Percentages. Ours are ranked, and given their k, by training accuracy, as the paper's seem to be. "
        "They are blank where this cohort lacks a feature.",
        needs="ranking",
    ),
    Exhibit(
        "biomarker_tables",
        "wrappers",
        "Wrapper searches",
        "The best subset that each search reached, and its place in the ranking by val(P). Scores are in percent.",
        needs="ranking",
    ),
    Exhibit(
        "search_figures",
        "search_paths",
        "The path of each search",
        "After the biomarker paper's Figure 6. Each column is a step, and dots are the features then in the subset.",
        needs="ranking",
    ),
    Exhibit(
        "search_figures",
        "best_and_worst",
        "The best and the worst subset of each size",
        "The biomarker paper's Figure 7: percent of each true class (rows), over the ten validation splits.",
        needs="whole_ranking",
    ),
    Exhibit(
        "plane_figures",
        "densities",
        "Class densities and decision regions",
        "The biomarker paper's Figure 1, on the two features that best part the first class from the last.",
        needs="plane",
        shows_people=True,
    ),
    Exhibit(
        "plane_figures",
        "regions_by_k",
        "Decision regions against k",
        "The biomarker paper's Figure 2, with equal classes of up to 50. Shading is the share of the vote.",
        needs="plane",
        shows_people=True,
    ),
    Exhibit(
        "plane_figures",
        "regions_by_imbalance",
        "Decision regions against imbalance",
        "The biomarker paper's Figure 3, at k = 5. A class that loses rows loses ground.",
        needs="plane",
        shows_people=True,
    ),
    Exhibit(
        "plane_figures",
        "smote",
        "What SMOTE adds",
        "The biomarker paper's Figures 4 and 5. Crosses are synthetic, and d is the Bhattacharyya distance between "
        "the class and its oversampled self.",
        needs="plane",
        shows_people=True,
    ),
    Exhibit(
        "biomarker_tables",
        "bhattacharyya",
        "How far oversampling moves a class",
        "The Bhattacharyya distance between each class and its oversampled self. The published distances are for "
        "one class, on two features that the paper does not name.",
        needs="plane",
    ),
]


def has_papers_classes(inputs: Inputs, study: str) -> bool:
    return tuple(map(usual_name, inputs.cohorts[study].class_names)) == papers.CLASSES


def exhibits(inputs: Inputs) -> list[Exhibit]:
    particular = {"mri": [*MRI[:2], *SELECTION, *MRI[2:]], "biomarkers": BIOMARKERS, "fused": SELECTION}
    return [
        replace(exhibit, study=study)
        for study in inputs.methods
        for exhibit in EVIDENCE + particular[study]
        if _conditions(inputs, study).get(exhibit.needs, True)
    ]


def _conditions(inputs: Inputs, study: str) -> dict[str, bool]:
    methods = inputs.methods[study]
    return {
        "rivals": len(methods) > 1,
        "sso": "sso" in methods,
        "selection": bool(set(methods) - {"volumes", "age_sex"}),
        "papers_classes": has_papers_classes(inputs, study),
        "ranking": "smote_knn" in methods,
        "whole_ranking": bool("smote_knn" in methods and inputs.panel and len(inputs.panel.names) <= EXHAUSTIVE_LIMIT),
        "plane": bool(inputs.panel and inputs.panel.levels.count("") >= 2),
    }
