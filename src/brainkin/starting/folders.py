"""Recognise the folder layouts that common tools write."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from brainkin.errors import InputError

NIFTI = re.compile(r"\.nii(\.gz)?$")
FIRST_LABELS = re.compile(r"_all_(fast|none)_firstseg\.nii(\.gz)?$")
FIRST_BY_PRODUCTS = re.compile(r"firstseg|origsegs|_first\b|_corr\b|_to_std|_mask\b|_pve|_seg\b")
SEARCH_DEPTH = 3


@dataclass(frozen=True)
class Found:
    subject: str
    t1w: Path
    labels: Path | None = None
    mask: Path | None = None


@dataclass(frozen=True)
class Folder:
    kind: str
    scheme: str  # the usual one; the labels themselves have the last word
    scans: list[Found]


def recognise(root: Path) -> Folder:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    finders: list[tuple[str, str, Callable[[Path], Iterator[Found]]]] = [
        ("BIDS", "freesurfer", _bids),
        ("FreeSurfer", "freesurfer", _freesurfer),
        ("FastSurfer", "freesurfer", _fastsurfer),
        ("neurite-OASIS", "neurite", _neurite),
        ("FSL FIRST", "first", _first),
    ]
    folders = [Folder(kind, scheme, scans) for kind, scheme, find in finders if (scans := list(find(root)))]
    if not folders:
        raise InputError(
            f"{root} is not a BIDS, FreeSurfer, FastSurfer, FIRST or neurite-OASIS folder. "
            "Write the config by hand: config/README.md shows how."
        )
    # Raw BIDS scans with a tool's output under derivatives/ are better taken from there.
    return max(folders, key=lambda folder: len({scan.subject for scan in folder.scans if scan.labels}))


def _below(root: Path, pattern: str) -> list[Path]:
    found = (path for depth in range(SEARCH_DEPTH + 1) for path in root.glob("*/" * depth + pattern))
    return sorted(
        path for path in found if not any(part.startswith((".", "fsaverage")) for part in path.relative_to(root).parts)
    )


def _subject_of(folder: Path) -> str:
    """sub-01_ses-2, and FreeSurfer's sub-01_ses-2.long.sub-01, are both scans of sub-01."""
    return match[0] if (match := re.match(r"sub-[^_.]+(?=_ses-)", folder.name)) else folder.name


def _freesurfer(root: Path) -> Iterator[Found]:
    for t1w in _below(root, "mri/norm.mgz"):
        if t1w.with_name("aseg.mgz").exists():
            yield Found(_subject_of(t1w.parents[1]), t1w, t1w.with_name("aseg.mgz"))


def _fastsurfer(root: Path) -> Iterator[Found]:
    for labels in _below(root, "mri/aparc.DKTatlas+aseg.deep.mgz"):
        images, mask = [labels.with_name(name) for name in ("orig_nu.mgz", "orig.mgz")], labels.with_name("mask.mgz")
        if t1w := next(filter(Path.exists, images), None):
            yield Found(_subject_of(labels.parents[1]), t1w, labels, mask if mask.exists() else None)


def _neurite(root: Path) -> Iterator[Found]:
    """The set holds each scan twice, as acquired and aligned. The first is taken if everyone has it."""
    forms = [
        [
            Found(path.parent.name, path.with_name(f"{form}norm.nii.gz"), path)
            for path in _below(root, f"{form}seg35.nii.gz")
        ]
        for form in ("", "aligned_")
    ]
    yield from max(forms, key=len)


def _first(root: Path) -> Iterator[Found]:
    everyones = [path for path in _below(root, "*_firstseg.nii*") if FIRST_LABELS.search(path.name)]
    for labels in everyones:
        prefix, is_alone = (
            FIRST_LABELS.sub("", labels.name),
            sum(path.parent == labels.parent for path in everyones) == 1,
        )
        images = [path for path in sorted(labels.parent.glob("*.nii*")) if not FIRST_BY_PRODUCTS.search(path.name)]
        named = [path for path in images if re.match(rf"{re.escape(prefix)}[_.-]", path.name)]
        subject = labels.parent.name if is_alone and labels.parent != root else prefix
        yield from (Found(subject, t1w, labels) for t1w in named or images * is_alone)


def _bids(root: Path) -> Iterator[Found]:
    def anatomical(base: Path, ending: str) -> list[Path]:
        found = (path for level in ("sub-*", "sub-*/ses-*") for path in base.glob(f"{level}/anat/sub-*_{ending}.nii*"))
        return sorted(path for path in found if NIFTI.search(path.name) and "space" not in _entities(path))

    bases = [root, root / "derivatives", *sorted(root.glob("derivatives/*"))]
    raw, labels = anatomical(root, "T1w"), [path for base in bases for path in anatomical(base, "dseg")]
    labels = [path for path in labels if _entities(path).get("desc") == "aseg"] or [
        p for p in labels if "desc" not in _entities(p)
    ]
    for path in labels:
        # fMRIPrep's labels are on the grid of its own T1, which lies beside them.
        own, mask = (
            path.with_name(re.sub(r"(desc-aseg_)?dseg", name, path.name))
            for name in ("desc-preproc_T1w", "desc-brain_mask")
        )
        wanted = {key: value for key, value in _entities(path).items() if key != "desc"}.items()
        for t1w in [own] if own.exists() else [t1w for t1w in raw if wanted <= _entities(t1w).items()]:
            yield Found(path.name.partition("_")[0], t1w, path, mask if own.exists() and mask.exists() else None)
    if not labels:
        yield from (Found(t1w.name.partition("_")[0], t1w) for t1w in raw)


def _entities(path: Path) -> dict[str, str]:
    return dict(re.findall(r"([a-z]+)-([^_.]+)", path.name))
