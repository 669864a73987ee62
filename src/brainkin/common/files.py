"""Read, write and hash files. Every write is whole or absent."""

import csv
import hashlib
import itertools
import json
import os
import re
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
from pydantic import BaseModel, TypeAdapter

from brainkin.errors import DamagedFile

DIGEST_LENGTH = 32
HUGE_BYTES = 100_000_000
# What reading a file that is absent, cut short or corrupt can raise.
_DAMAGED = (OSError, EOFError, KeyError, TypeError, ValueError, NotImplementedError, zipfile.BadZipFile, zlib.error)
NUMERIC = re.compile(r"([+-]?[\d.]+(e[+-]?\d+)?(;|$))+")  # one number, or a list


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path that replaces `path` once it is written whole."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending because numpy and nibabel choose the format by it.
    partial = path.with_name(f".partial-{uuid.uuid4().hex}-{path.name}")
    try:
        yield partial
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def remove_partials(path: Path) -> None:
    """What a killed process left of its writing to `path`."""
    for partial in path.parent.glob(f".partial-{'[0-9a-f]' * 32}-{path.name}"):
        partial.unlink(missing_ok=True)


@contextmanager
def intact(path: str | Path) -> Iterator[None]:
    """Around the reading of a file that brainkin stored: any fault in it becomes one plain error."""
    try:
        yield
    except PermissionError:
        raise
    except _DAMAGED as error:
        advice = "Copy it again; or delete it, and run its study again."
        raise DamagedFile(f"{path} is missing or damaged. {advice}") from error


def read_text(path: Path) -> str:
    """Unicode, or else Windows-1252, in which Excel saves a CSV."""
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_json(path: str | Path, content: Any) -> None:
    """Dataclasses are written without their fields that are None, so those must have None as their default."""
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False, default=_plain) + "\n")


def read_json(path: str | Path) -> Any:
    with intact(path):
        return json.loads(Path(path).read_text(encoding="utf-8"))


def read_record[Record](path: str | Path, kind: type[Record]) -> Record:
    """A dataclass that `write_json` wrote."""
    with intact(path):
        return as_record(read_json(path), kind)


def as_record[Record](content: Any, kind: type[Record]) -> Record:
    return _adapter(kind).validate_python(content)


_adapter: Any = cache(TypeAdapter)


def write_arrays(path: str | Path, compress: bool = True, **arrays: Any) -> None:
    """An npz file. NumPy's own level of compression takes twice as long, and makes a scan hardly smaller."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with atomic(path) as partial, zipfile.ZipFile(partial, "w", method, compresslevel=1) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.asanyarray(array), allow_pickle=False)


def read_arrays(path: str | Path, *names: str) -> dict[str, np.ndarray]:
    """Those named, or else all. A huge one is mapped from the file, and so takes only memory that is to spare."""
    with intact(path), Path(path).open("rb") as file, np.load(file) as arrays:
        members = {name: arrays.zip.getinfo(f"{name}.npy") for name in names or arrays}
        return {
            name: _mapped(file, arrays.zip, member) if _is_mappable(member) else arrays[name]
            for name, member in members.items()
        }


def _is_mappable(member: zipfile.ZipInfo) -> bool:
    return member.compress_type == zipfile.ZIP_STORED and member.file_size > HUGE_BYTES


def _mapped(file: IO[bytes], archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    with archive.open(member) as stored:
        start = file.tell()
        np.lib.format.read_magic(stored)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stored)
        if dtype.hasobject:
            raise ValueError("an array holds objects")
        return np.asarray(np.memmap(file, dtype, "r", start + stored.tell(), shape, "F" if is_fortran else "C"))


def digest(*parts: Any) -> str:
    """A hash of numeric arrays, and of whatever `write_json` can write."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "biuf":
            hashed.update(f"{part.dtype.str}{part.shape}".encode())
            hashed.update(part.tobytes())
        else:
            hashed.update(json.dumps(part, default=_plain).encode())
    return hashed.hexdigest()[:DIGEST_LENGTH]


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> tuple[int, int, int] | None:
    """Changes whenever the file may have. The ctime also catches a file that was replaced by an older one."""
    if not path.exists():
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Path):
        return str(value)
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: part for field in fields(value) if (part := getattr(value, field.name)) is not None}
    raise TypeError(f"{type(value).__name__} cannot be written as JSON")


def write_tsv(
    path: str | Path, header: Sequence[str], rows: Iterable[Sequence[Any]], *, simulated: bool = False
) -> None:
    if simulated:
        header, rows = [*header, "simulated"], ([*row, "yes"] for row in rows)
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([_cell(value) for value in row] for row in itertools.chain([header], rows))


def _cell(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else f"{value:.6g}"
    text = "" if value is None else str(value)
    # A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text.
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) and not NUMERIC.fullmatch(text) else text
