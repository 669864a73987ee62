"""Recognise the folder layouts that common tools write, and settle which scan stands for a person who has several."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from brainkin.errors import InputError
from brainkin.mri.images.loading import is_unfetched, read_labels
from brainkin.mri.preparation.plausibility import fitting_schemes
from brainkin.mri.sources import Source, merged_sessions

NIFTI = re.compile(r"\.nii(\.gz)?$")
FIRST_LABELS = re.compile(r"_all_(fast|none)_firstseg\.nii(\.gz)?$")
FIRST_BY_PRODUCTS = re.compile(r"firstseg|origsegs|_first\b|_corr\b|_to_std|_mask\b|_pve|_seg\b")
IMAGE = re.compile(r"\.(nii(\.gz)?|mgz)$")
T1 = re.compile(r"(?<![a-z])t1|mprage|spgr", re.IGNORECASE)
NOT_T1 = re.compile(r"(?<![a-z])(labels?|[ad]?seg|mask|t2w?|flair|dwi|bold|pet|template)(?![a-z])", re.IGNORECASE)
LABELS = re.compile(r"(^|[_.-])(labels?|[ad]?seg)(?![a-z])", re.IGNORECASE)
CONVERTED = re.compile(r"(_(Crop|Eq|Tilt|Flip)_\d+|_(ph|real|imaginary|e\d|ROI\d+))+$")
# With more scans than this to a folder, the folders are groups and not people.
MOST_IN_A_FOLDER = 3
SEARCH_DEPTH = 3
# Clinica keeps FreeSurfer's folders six levels down.
SUBJECT_DEPTH = 8
MOST_TISSUES = 4
MOST_NAMED = 10

# Given a subject and their scans' paths, the position of the one to use.
Ask = Callable[[str, list[str]], int]


@dataclass(frozen=True)
class Folder:
    kind: str
    scheme: str  # the usual one; the labels themselves have the last word
    # A scan's id is the name of its folder, or its BIDS subject and session. Several scans may share one.
    scans: list[Source]
    incomplete: dict[str, str]  # what each subject lacks that has a folder but no usable scan


def recognise(root: Path) -> Folder:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder.")
    subjects = _subject_folders(root)
    finders: list[tuple[str, str, Callable[[], Iterator[Source]]]] = [
        ("BIDS", "freesurfer", lambda: _bids(root)),
        ("FreeSurfer", "freesurfer", lambda: _freesurfer(subjects)),
        ("FastSurfer", "freesurfer", lambda: _fastsurfer(subjects)),
        ("neurite-OASIS", "neurite", lambda: _neurite(root)),
        ("FSL FIRST", "first", lambda: _first(root)),
    ]
    found = [
        Folder(kind, scheme, [replace(scan, person=scan.person or scan.id) for scan in scans], {})
        for kind, scheme, find in finders
        if (scans := list(find()))
    ]
    if not found and (scans := list(_clinica(root))):
        found = [Folder("Clinica", "freesurfer", scans, {})]
    if not found and (scans := _plain(root)):
        found = [Folder("plain", "freesurfer", scans, {})]
    if not found:
        raise InputError(
            f"{root} holds no T1 scans, and is not a BIDS, FreeSurfer, FastSurfer, FIRST or neurite-OASIS folder. "
            "Write the config by hand: config/README.md shows how."
        )
    # Raw BIDS scans with a tool's output under derivatives/ are better taken from there.
    folder = max(found, key=lambda folder: len({scan.person for scan in folder.scans if scan.labels}))
    names = {name for scan in folder.scans for name in (scan.id, scan.person)}
    lacking = {visit: "its folder lacks the scan or the labels" for visit, _, _ in subjects if visit not in names}
    raw = {_bids_subject(path): "it has a T1 scan, but no labels" for path in _anatomical(root, "T1w")}
    return replace(folder, incomplete={name: reason for name, reason in (raw | lacking).items() if name not in names})


def _below(root: Path, pattern: str) -> list[Path]:
    found = (path for depth in range(SEARCH_DEPTH + 1) for path in root.glob("*/" * depth + pattern))
    return sorted(path for path in found if not any(map(_is_no_subjects, path.relative_to(root).parts)))


def _is_no_subjects(name: str) -> bool:
    return name.startswith((".", "fsaverage"))


def _subject_folders(root: Path) -> list[tuple[str, str, Path]]:
    """The visit, the person and the `mri` folder of each of FreeSurfer's or FastSurfer's subjects.

    The longitudinal stream adds a base, which averages a person's visits, and a second form of each visit that is made
    from that base. Both hold something of later visits, so the first is never taken, and the second only for want of
    the plain form.
    """
    folders = []
    for parent, children, _ in os.walk(root, followlinks=True):
        if "mri" in children and Path(parent) != root:
            folders.append(Path(parent))
        is_deep_enough = folders[-1:] == [Path(parent)] or len(Path(parent).relative_to(root).parts) >= SUBJECT_DEPTH
        children[:] = [] if is_deep_enough else sorted(name for name in children if not _is_no_subjects(name))
    if not folders and (root / "mri").is_dir():
        folders = [root]
    bases = {folder: next(folder.glob("base-tps*"), None) for folder in folders}
    person_of = {
        visit: folder.name
        for folder, listing in bases.items()
        if listing and listing.exists()
        for visit in listing.read_text().split()
    }
    person_of |= dict(folder.name.split(".long.", 1) for folder in folders if ".long." in folder.name)
    visits = [
        folder
        for folder in folders
        if not bases[folder] and folder.name not in set(person_of.values()) - set(person_of)
    ]
    plain, subjects = {folder.name for folder in visits}, []
    for folder in visits:
        visit, is_second_form, _ = folder.name.partition(".long.")
        if not (is_second_form and visit in plain):
            in_bids = re.match(r"sub-[^_.]+(?=_ses-)", visit)
            subjects.append((visit, in_bids[0] if in_bids else person_of.get(visit, visit), folder / "mri"))
    return subjects


def _freesurfer(subjects: list[tuple[str, str, Path]]) -> Iterator[Source]:
    for visit, person, mri in subjects:
        if os.path.lexists(mri / "norm.mgz") and os.path.lexists(mri / "aseg.mgz"):
            yield Source(visit, mri / "norm.mgz", mri / "aseg.mgz", person=person)


def _fastsurfer(subjects: list[tuple[str, str, Path]]) -> Iterator[Source]:
    for visit, person, mri in subjects:
        t1w = _if_there(mri / "orig_nu.mgz") or _if_there(mri / "orig.mgz")
        if t1w and (labels := _if_there(mri / "aparc.DKTatlas+aseg.deep.mgz")):
            yield Source(visit, t1w, labels, _if_there(mri / "mask.mgz"), person)


def _if_there(path: Path) -> Path | None:
    """A link that leads nowhere counts: its file has yet to be fetched."""
    return path if os.path.lexists(path) else None


def _neurite(root: Path) -> Iterator[Source]:
    """The set holds each scan twice, as acquired and aligned. The first is taken if everyone has it."""

    def in_form(form: str) -> list[Source]:
        everyones = _below(root, f"{form}seg35.nii.g[z]")  # Only a wildcard finds a link that leads nowhere.
        return [Source(labels.parent.name, labels.with_name(f"{form}norm.nii.gz"), labels) for labels in everyones]

    yield from max(in_form(""), in_form("aligned_"), key=len)


def _first(root: Path) -> Iterator[Source]:
    """The scan shares its labels' prefix; or is any image beside them, in a folder of the subject's own."""
    everyones = [path for path in _below(root, "*_firstseg.nii*") if FIRST_LABELS.search(path.name)]
    counts = Counter(path.parent for path in everyones)
    images = {
        folder: [path for path in sorted(folder.glob("*.nii*")) if not FIRST_BY_PRODUCTS.search(path.name)]
        for folder in counts
    }
    for labels in everyones:
        prefix, folder = FIRST_LABELS.sub("", labels.name), labels.parent
        is_alone, starts = counts[folder] == 1, tuple(prefix + separator for separator in "_.-")
        named = [path for path in images[folder] if path.name.startswith(starts)]
        for t1w in named or (images[folder] if is_alone else []):
            yield Source(folder.name if is_alone and folder != root else prefix, t1w, labels)


def _clinica(root: Path) -> Iterator[Source]:
    """Its t1-linear pipeline leaves each scan twice. The cropped one lacks a part of the head."""
    for folder in sorted(path for above in ("", "*/") for path in root.glob(f"{above}subjects/sub-*/ses-*/t1_linear")):
        scans, person = sorted(folder.glob("sub-*_T1w.nii*")), folder.parents[1].name
        for path in [path for path in scans if "desc-Crop" not in path.name] or scans:
            yield Source(f"{person}_{folder.parent.name}", path, person=person)


def _without_copies(images: list[Path]) -> list[Path]:
    """dcm2niix saves further forms of a series beside it. Only one with evened or untilted slices is better."""
    forms = defaultdict(list)
    for path in images:
        forms[path.parent, CONVERTED.sub("", IMAGE.sub("", path.name))].append(path)
    best = (
        min(own, key=lambda path: (not re.search("_(Eq|Tilt)_", path.name), len(path.name), path))
        for own in forms.values()
    )
    return sorted(best)


def _plain(root: Path) -> list[Source]:
    """Each scan is named by a folder of its own, or else by what differs between the files' names."""
    files = [path for pattern in ("*.nii*", "*.mgz") for path in _below(root, pattern) if IMAGE.search(path.name)]
    images = [path for path in files if not NOT_T1.search(IMAGE.sub("", path.name))]
    images = _without_copies([path for path in images if T1.search(path.name)] or images)
    tops = [path.relative_to(root).parts[0] for path in images]
    is_filed = all(path.parent != root for path in images) and len(set(tops)) * MOST_IN_A_FOLDER > len(images)
    names = [CONVERTED.sub("", IMAGE.sub("", path.name)) for path in images]
    endings = [names[0][match.start() :] for match in re.finditer("[_.-]", names[0])] if names[1:] else []
    ending = next((own for own in endings if all(name.endswith(own) for name in names)), "")
    owners = tops if is_filed else [name.removesuffix(ending) for name in names]
    labels = _labels_of(owners, [path.relative_to(root) for path in files], is_filed=is_filed)
    if labels and not _is_in_a_known_scheme(root / labels[min(owners)]):
        labels = {}
    return [
        Source(own, path, root / labels[own] if labels else None, person=own)
        for own, path in zip(owners, images, strict=True)
    ]


def _labels_of(owners: list[str], files: list[Path], *, is_filed: bool) -> dict[str, Path]:
    """By their folders or their names, if everyone has exactly one file of labels."""
    found = defaultdict(list)
    for path in files:
        if match := LABELS.search(path.name):
            found[path.parts[0] if is_filed else path.name[: match.start()]].append(path)
    return {own: found[own][0] for own in owners} if all(len(found[own]) == 1 for own in owners) else {}


def _is_in_a_known_scheme(path: Path) -> bool:
    """It may well mark tissues or lesions instead, or be no label image at all."""
    with suppress(InputError):
        return bool(fitting_schemes(read_labels(path)))
    return False


def _bids(root: Path) -> Iterator[Source]:
    def source(t1w: Path, labels: Path | None = None, mask: Path | None = None) -> Source:
        session = _entities(t1w).get("ses")
        return Source(
            _bids_subject(t1w) + (f"_ses-{session}" if session else ""), t1w, labels, mask, _bids_subject(t1w)
        )

    bases = [root, root / "derivatives", *sorted(root.glob("derivatives/*"))]
    raw = defaultdict(list)
    for t1w in _anatomical(root, "T1w"):
        raw[_bids_subject(t1w)].append(t1w)
    labels = _bids_labels(bases)
    if not labels:
        preprocessed = [path for base in bases for path in _anatomical(base, "desc-preproc_T1w")]
        preprocessed = [] if raw and any(map(merged_sessions, preprocessed)) else preprocessed
        for t1w in preprocessed or [path for scans in raw.values() for path in scans]:
            mask = t1w.with_name(t1w.name.replace("desc-preproc_T1w", "desc-brain_mask"))
            yield source(t1w, mask=_if_there(mask) if preprocessed else None)
    for path in labels:
        # fMRIPrep's labels are on the grid of its own T1, which lies beside them.
        if own := _if_there(_beside(path, "desc-preproc_T1w")):
            yield source(own, path, _if_there(_beside(path, "desc-brain_mask")))
        else:
            wanted = {key: value for key, value in _entities(path).items() if key != "desc"}.items()
            yield from (source(t1w, path) for t1w in raw[_bids_subject(path)] if wanted <= _entities(t1w).items())


def _bids_labels(bases: list[Path]) -> list[Path]:
    found = [path for base in bases for path in _anatomical(base, "dseg")]
    asegs, plain = ([path for path in found if _entities(path).get("desc") == desc] for desc in ("aseg", None))
    return asegs or ([] if plain and _is_a_tissue_map(plain) else plain)


def _is_a_tissue_map(paths: list[Path]) -> bool:
    """fMRIPrep's plain segmentation holds only grey matter, white matter and fluid."""
    sample = next((path for path in paths if not is_unfetched(path)), None)
    if not sample:
        return any(paths[0].parent.glob("*_probseg.nii*"))
    return bool(read_labels(sample).data.max() <= MOST_TISSUES)


def _anatomical(base: Path, ending: str) -> list[Path]:
    found = (path for level in ("sub-*", "sub-*/ses-*") for path in base.glob(f"{level}/anat/sub-*_{ending}.nii*"))
    return sorted(path for path in found if NIFTI.search(path.name) and "space" not in _entities(path))


def _beside(labels: Path, ending: str) -> Path:
    return labels.with_name(re.sub(r"(desc-aseg_)?dseg", ending, labels.name))


def _bids_subject(path: Path) -> str:
    return path.name.partition("_")[0]


def _entities(path: Path) -> dict[str, str]:
    return dict(re.findall(r"([a-z]+)-([^_.]+)", path.name))


def _rivals(scans: list[Source], by_visit: bool) -> dict[str, list[Source]]:
    """Only BIDS's sessions are rivals. Folders that a tool or a name ties to one person are all kept, as visits."""
    groups = defaultdict(list)
    for scan in scans:
        groups[scan.id if by_visit or "_ses-" not in scan.id else scan.person].append(scan)
    return groups


def one_each(
    root: Path, scans: list[Source], prefer: tuple[str, ...], ask: Ask | None, *, by_visit: bool
) -> list[Source]:
    """One scan for each person; or for each visit, if a table tells them apart."""

    def shown(scan: Source) -> str:
        return " with ".join(str(path.relative_to(root)) for path in (scan.t1w, scan.labels) if path)

    chosen, problems = [], []
    for subject, options in _rivals(scans, by_visit).items():
        for part in prefer:
            options = [scan for scan in options if part in shown(scan)] or options
        if len(options) == 1:
            chosen += options
        elif ask:
            chosen.append(options[ask(subject, list(map(shown, options)))])
        else:
            problems.append(f"Several scans fit {subject}: {'; '.join(map(shown, options))}.")
    if problems:
        advice = "Which? Give --prefer with a part of the path, such as ses-01, or --all-scans to keep each as a visit."
        raise InputError(*problems[:MOST_NAMED], advice)
    return chosen
