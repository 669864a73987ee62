"""Every key of a study's config. `config/README.md` explains them; the JSON schema is generated from here."""

import glob
import math
import re
import shlex
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationInfo,
    model_validator,
)

from brainkin.common.schemes import (
    NAMED_STRUCTURES,
    SCHEMES,
    USUAL_BOUNDS,
    Bounds,
    Scheme,
    bounds_of,
    chosen_structures,
)
from brainkin.common.wording import listed

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
MAX_STRUCTURES = 64
NO_LABELS = "none"


def _from_config_folder(path: Path, info: ValidationInfo) -> Path:
    return (info.context or {}).get("folder", Path.cwd()) / path.expanduser()


def _one_table(path: Path) -> Path:
    """A * in the file's name stands for what changes between downloads, such as ADNI's date."""
    if "*" not in path.name or path.exists():
        return path
    found = sorted(path.parent.glob("*".join(map(glob.escape, path.name.split("*")))))
    if len(found) > 1:
        raise ValueError(f"several tables fit {path.name}: {', '.join(file.name for file in found[:4])}. Name one")
    return found[0] if found else path


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _as_set(value: Any) -> Any:
    values = _as_list(value)
    return [item for at, item in enumerate(values) if item not in values[:at]]


# A union that is told apart by whether the value is a mapping, so that errors speak of one side only.
BY_SHAPE = Discriminator(lambda value: "<mapping>" if isinstance(value, dict | BaseModel) else "<other>")
BY_LENGTH = Discriminator(lambda value: "<list>" if isinstance(value, list) else "<other>")
MAPPING, LIST, OTHER = Tag("<mapping>"), Tag("<list>"), Tag("<other>")


def _as_groups(value: Any) -> Any:
    return [value] if isinstance(value, list) and value and not any(isinstance(item, list) for item in value) else value


def _keys_as_mapping(value: Any) -> Any:
    return value if isinstance(value, dict) else {name: name for name in _as_list(value)}


def _classes_as_mapping(value: Any) -> Any:
    return {name: [] for name in value} if isinstance(value, list) else value


Location = Annotated[Path, AfterValidator(_from_config_folder)]
TableFile = Annotated[Location, AfterValidator(_one_table)]
Texts = Annotated[list[str], BeforeValidator(_as_list)]
Rows = Annotated[list[dict[str, str | None]], Field(min_length=1)]
Count = Annotated[int, Field(ge=1, le=10_000)]
Share = Annotated[float, Field(gt=0, lt=1)]
Folds = Annotated[int, Field(ge=2, le=10_000)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, serialize_by_alias=True, allow_inf_nan=False
    )


class Range(Section):
    min: float | None = None
    max: float | None = None

    def __str__(self) -> str:
        if self.min is None:
            return "any" if self.max is None else f"{self.max:g} or less"
        if self.max is None:
            return f"{self.min:g} or more"
        return f"{self.min:g} to {self.max:g}"

    def holds(self, value: float) -> bool:
        low = -math.inf if self.min is None else self.min
        high = math.inf if self.max is None else self.max
        return bool(low <= value <= high)


Condition = Range | list[str]
Conditions = dict[str, Annotated[Annotated[Range, MAPPING] | Annotated[Texts, OTHER], BY_SHAPE]]


def allowed(rule: Condition) -> str:
    """In words."""
    return listed(rule, "or") if isinstance(rule, list) else str(rule)


class Long(Section):
    """The columns of a table that has one row for each sample and assay."""

    names: str
    values: str


class Join(Section):
    file: TableFile
    keys: Annotated[dict[str, str], BeforeValidator(_keys_as_mapping)] = {}
    columns: Texts | None = None
    select: Conditions = {}
    long: Long | None = None


class Columns(Section):
    id: str = "participant_id"
    class_: str = Field(default="diagnosis", alias="class")
    person: str = "person"
    age: str = "age"
    sex: str = "sex"
    site: str = "site"

    @property
    def chosen(self) -> set[str]:
        """The roles that the user named. Their columns must exist; the others are used if they do."""
        return {role for role, name in self.model_dump().items() if name != Columns().name_of(role)}

    def name_of(self, role: str) -> str:
        return self.model_dump()[role]


class Registration(Section):
    engine: Literal["native", "ants"] = "native"
    route: Literal["direct", "template"] = "direct"
    template: Location | None = None
    pairs_per_job: Annotated[int, Field(ge=1)] | Literal["auto"] = "auto"


LabelMap = Annotated[
    dict[
        Annotated[str, Field(pattern=r"^[\w -]+$")],
        Annotated[list[int], BeforeValidator(_as_list), Field(min_length=1)],
    ],
    Field(min_length=1, max_length=MAX_STRUCTURES),
]
SchemeName = Literal["freesurfer", "first", "lpba40", "neurite", "neuromorphometrics", "none"]
# The names are checked against the registry of methods, which is built on these settings.
Methods = Annotated[list[str], BeforeValidator(_as_set)]
Sampling = Literal["smote", "borderline_smote", "undersample", "none"]
Permutations = Annotated[int, Field(ge=0, le=100_000)]


class Draw(Section):
    per_class: Count
    balance: str | None = None


class Segment(Section):
    atlases: Location | None = None
    command: str | None = None

    @model_validator(mode="after")
    def _is_one_way(self) -> Self:
        if (self.atlases is None) == (self.command is None):
            raise ValueError("`segment` takes either `atlases` or `command`")
        if self.command and not all(part in " ".join(shlex.split(self.command)) for part in ("{t1w}", "{labels}")):
            raise ValueError("`segment.command` must hold {t1w} for its input and {labels} for its output")
        return self


class Preparation(Section):
    """All that the preparing of a scan can see of the config. Prepared scans are keyed by every field."""

    label_scheme: Annotated[Annotated[LabelMap, MAPPING] | Annotated[SchemeName, OTHER], BY_SHAPE] = "freesurfer"
    structures: Texts = []  # by default the usual six, or all of a scheme that is given as a mapping
    segment: Segment | None = None
    align: Literal["affine", "rigid", "centre", "none"] = "affine"
    aligner: Literal["native", "ants"] = "native"  # of an alignment to the template
    correct_shading: bool | Literal["heads"] = True  # `heads`: only in those that brainkin strips, and by N4
    voxel_size: float = Field(default=1.0, ge=0.5, le=4)
    margin: float = Field(default=8.0, ge=2, le=60)
    check_label_fit: bool = True

    @property
    def scheme(self) -> Scheme:
        """The structures of the study. It is empty if there are no labels."""
        if not self.structures:
            return SCHEMES.get(self.label_scheme, {}) if isinstance(self.label_scheme, str) else self.label_scheme
        known = NAMED_STRUCTURES.get(self.label_scheme, {}) if isinstance(self.label_scheme, str) else self.label_scheme
        return chosen_structures(known, self.structures)

    @property
    def bounds(self) -> Bounds:
        """Where the structures lie in the template. The margin is added around it."""
        return bounds_of(self.scheme) if self.structures else USUAL_BOUNDS

    @property
    def uses_mni(self) -> bool:
        return self.align in ("affine", "rigid")

    @property
    def atlas_table(self) -> Path | None:
        return self.segment.atlases if self.segment else None

    @property
    def needs_whole_brain(self) -> bool:
        """Whether scans are aligned to the template at some step, which a skull or a crop would mislead."""
        return self.uses_mni or bool(self.atlas_table)

    @property
    def preparation(self) -> Preparation:
        """Without the fields of a subclass."""
        return Preparation(**{name: getattr(self, name) for name in Preparation.model_fields})

    def for_atlases(self) -> Preparation:
        """Segmentation always works at 1 mm after affine alignment, whatever the study then does."""
        return self.preparation.model_copy(update={"align": "affine", "voxel_size": 1.0, "segment": None})


class Mri(Preparation):
    t1w: str = "{t1w}"
    labels: str = "{labels}"
    mask: str | None = None
    store: Location | None = None
    registration: Registration = Registration()
    methods: Methods = ["auto", "sso", "sso_published", "knn", "diffusion_maps", "itml", "volumes"]
    draw: Draw | None = None
    subsets: dict[str, Texts] = {}
    k: Count = 10
    folds: Folds = 10
    repeats: Count = 1

    @property
    def patterns(self) -> dict[str, str]:
        patterns = {
            "t1w": self.t1w,
            "labels": self.labels if self.scheme and not self.segment else None,
            "mask": self.mask,
        }
        return {key: pattern for key, pattern in patterns.items() if pattern}

    def for_model(self, feature_sets: list[str]) -> Mri:
        """A model that needs only the maps takes scans with no labels, unless those are what centres a scan."""
        if "divergences" in feature_sets or "volumes" in feature_sets or self.align == "centre":
            return self
        return self.model_copy(
            update={"labels": NO_LABELS, "label_scheme": NO_LABELS, "structures": [], "segment": None}
        )

    @property
    def uses_ants(self) -> bool:
        return "ants" in (self.aligner, self.registration.engine)

    @property
    def pattern_columns(self) -> list[str]:
        return [name for pattern in self.patterns.values() for name in PLACEHOLDER.findall(pattern)]

    @model_validator(mode="before")
    @classmethod
    def _without_labels(cls, content: Any) -> Any:
        if not isinstance(content, dict) or str(content.get("labels", "")).lower() not in (NO_LABELS, "false", "no"):
            return content
        return {"methods": ["auto"]} | content | {"labels": NO_LABELS, "label_scheme": NO_LABELS}

    @model_validator(mode="before")
    @classmethod
    def _aligned_by_the_engine(cls, content: Any) -> Any:
        registration = content.get("registration") if isinstance(content, dict) else None
        is_ants = isinstance(registration, dict) and registration.get("engine") == "ants"
        return {"aligner": "ants"} | content if is_ants else content

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.label_scheme == NO_LABELS and self.labels != NO_LABELS:
            raise ValueError("for scans without labels, write `labels: none`")
        if self.labels == NO_LABELS and (self.structures or self.subsets or not self.methods):
            raise ValueError("`structures`, `subsets` and `methods: []` need labels, so do not go with `labels: none`")
        if self.atlas_table and self.align == "centre":
            raise ValueError("`segment.atlases` needs whole brains, so it does not go with `align: centre`")
        if self.segment and self.labels != "{labels}":
            raise ValueError("give either `labels` or `segment`")
        if self.registration.template and self.registration.route != "template":
            raise ValueError("`registration.template` is used only with `route: template`")
        numbers = [number for numbers in self.scheme.values() for number in numbers]
        if 0 in numbers or len(set(numbers)) < len(numbers):
            raise ValueError("in `label_scheme`, a number may belong to one structure only, and 0 to none")
        return self


class AllExcept(Section):
    all_except: Texts


class Biomarkers(Section):
    features: Annotated[Annotated[AllExcept, MAPPING] | Annotated[Texts, OTHER], BY_SHAPE]
    categorical: Texts = []
    subsets: dict[str, Texts] = {}
    methods: Annotated[Methods, Field(min_length=1)] = ["auto", "smote_knn", "logistic"]
    sampling: Sampling = "smote"
    weighted_votes: bool = False
    folds: Folds = 5
    repeats: Count = 2


class Simulate(Section):
    scans_per_class: int = Field(default=12, ge=0, le=10_000)
    rows_per_class: tuple[Count, Count, Count] = (1, 1, 1)
    voxel_size: float = Field(default=2.0, ge=1, le=3)
    sources: Location | None = None
    effect: Literal["atrophy", "shape"] = "atrophy"
    strength: float = Field(default=1.0, ge=0, le=1.5)


class Confirmed(Section):
    """Findings that a user has looked at, and found to be no fault."""

    different_people: Annotated[
        Annotated[list[Texts], LIST] | Annotated[Literal["all"], OTHER], BY_LENGTH, BeforeValidator(_as_groups)
    ] = []  # groups of ids, such as twins
    values: Texts = []  # columns whose odd values are true
    rows: Texts = []  # ids that look like a total, but are people
    scans: Texts = []  # ids whose scans are usable as they are

    def differ(self, first: str, second: str) -> bool:
        if self.different_people == "all":
            return True
        return any(
            {first.casefold(), second.casefold()} <= set(map(str.casefold, ids)) for ids in self.different_people
        )


class Clinical(Section):
    """The yes-or-no question, and the threshold at which it is answered."""

    positive: Texts = []  # by default, every class but the controls
    sensitivity: Share | None = None
    specificity: Share | None = None
    prevalence: Share | None = None  # by default, the cohort's own

    @model_validator(mode="after")
    def _has_one_aim(self) -> Self:
        if self.sensitivity and self.specificity:
            raise ValueError("`clinical` takes either `sensitivity` or `specificity`")
        return self

    @property
    def aim(self) -> tuple[str, float]:
        return ("specificity", self.specificity) if self.specificity else ("sensitivity", self.sensitivity or 0.9)


class Settings(Section):
    title: str = ""
    participants: Annotated[Annotated[Rows, LIST] | Annotated[TableFile, OTHER], BY_LENGTH] | None = None
    simulate: Simulate | None = None
    join: Annotated[list[Join], BeforeValidator(_as_list)] = []
    ignore: Texts = []
    long: Long | None = None
    fill_down: Texts = []
    rename: dict[str, str] = {}  # ours: theirs
    recode: dict[str, Conditions] = {}  # column: {new value: the old ones}
    scale: dict[str, float] = {}  # column: factor
    columns: Columns = Columns()
    missing: dict[str, Texts] = {}
    below_limit: dict[str, Texts] = {}
    select: Conditions = {}
    exclude: dict[str, str] = {}  # id: reason
    confirmed: Confirmed = Confirmed()
    outcome: dict[str, Any] = {}  # for a kind other than classes, whose module reads it
    classes: Annotated[Conditions | None, BeforeValidator(_classes_as_mapping)] = None
    covariates: Annotated[Texts, BeforeValidator(_as_set)] = []
    clinical: Clinical = Clinical()
    seed: int = Field(default=0, ge=0, lt=2**31)
    mri: Mri | None = None
    biomarkers: Biomarkers | None = None
    permutations: Annotated[
        Annotated[dict[str, Permutations], MAPPING] | Annotated[Permutations, OTHER],
        BY_SHAPE,
    ] = 0
    folds_per_job: Annotated[int, Field(ge=1)] | Literal["auto"] = "auto"
    folder: Location = Field(default=Path(), validate_default=True, description="Where relative paths start")
    output: str = Field(default="results", description="The results folder, from the working directory")

    @model_validator(mode="after")
    def _is_a_study(self) -> Self:
        if (self.participants is None) == (self.simulate is None):
            raise ValueError("give either `participants`, the table of people, or `simulate`")
        if self.mri is None and self.biomarkers is None:
            raise ValueError("give an `mri` section, a `biomarkers` section, or both")
        return self

    @property
    def mri_section(self) -> Mri:
        """For code that runs only in a study of scans."""
        assert self.mri
        return self.mri

    @property
    def biomarker_section(self) -> Biomarkers:
        assert self.biomarkers
        return self.biomarkers

    @property
    def classifies(self) -> bool:
        return bool(self.biomarkers or (self.mri and self.mri.methods))

    @property
    def tables(self) -> list[Path]:
        return [path for path in (self.participants, *(join.file for join in self.join)) if isinstance(path, Path)]

    def permutations_of(self, method: str) -> int:
        if isinstance(self.permutations, int):
            return self.permutations
        return self.permutations.get(method, 0)

    @property
    def column_names(self) -> list[str]:
        """Names that the config expects in some table's header."""
        names = [*self.columns.model_dump().values(), *self.select, *(key for join in self.join for key in join.keys)]
        names += [*self.covariates, *self.rename.values()]
        if self.mri:
            names += self.mri.pattern_columns
        if self.biomarkers and isinstance(self.biomarkers.features, list):
            names += self.biomarkers.features
        return names
