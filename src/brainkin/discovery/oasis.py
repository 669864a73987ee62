"""Download the open neurite-OASIS scans and their CDR table, and write a study of those aged 60 and over."""

import hashlib
import re
import shutil
import tarfile
from pathlib import Path

import requests

from brainkin.common.files import atomic, write_text, write_tsv
from brainkin.common.paths import bundled
from brainkin.common.progress import Progress, log
from brainkin.errors import InputError

ARCHIVE_URL = "https://surfer.nmr.mgh.harvard.edu/ftp/data/neurite/data/neurite-oasis.v1.0.tar"
ARCHIVE_MD5 = "081392a8150ff99ab7a64a9ded377835"
TABLE_URL = "https://www.nitrc.org/frs/download.php/6348/oasis_cross-sectional.csv?i_agree=1&download_now=1"
TERMS = """\
This downloads 6.6 GB: 414 OASIS-1 scans as prepared for neurite (Hoopes et al. 2022), and the OASIS-1 table.
They are given under the OASIS Data Use Agreement. Read it at https://sites.wustl.edu/oasisbrains/ before you agree.
Wherever you show results, cite Marcus et al. 2007 and Hoopes et al. 2022, and acknowledge that data were provided by
OASIS (principal investigators D. Marcus, R. Buckner, J. Csernansky, J. Morris; P50 AG05681, P01 AG03991,
P01 AG026276, R01 AG021910, P20 MH071616, U24 RR021382)."""
WANTED = re.compile(r"(?:.*/)?(OASIS_OAS1_\d{4}_MR\d)/(norm|seg35)\.nii\.gz")
LARGEST_MEMBER_BYTES = 200e6
ATLASES = 40
CHUNK_BYTES = 1 << 16


def fetch_oasis1(out: Path, archive_url: str, md5: str, table_url: str) -> Path:
    """Returns the config. The same call finishes an interrupted download, and overwrites nothing that was edited."""
    out.mkdir(parents=True, exist_ok=True)
    table, archive = out / "oasis_cross-sectional.csv", out / "neurite-oasis.tar"
    if not table.exists():
        _download_table(table_url, table)
    if not (out / "scans.tsv").exists():
        # An archive that the user put there is used, and left as it is.
        own = None if archive.exists() else archive.with_suffix(".downloaded")
        if own:
            _download(archive_url, own)
        if (found := _md5(own or archive)) != md5:
            if own:
                own.unlink()
            outcome = "so it was deleted. Run the command again" if own else f"so move {archive} away"
            raise InputError(f"The archive's checksum is {found}, not {md5}, {outcome}.")
        _write_tables(out, _unpack(own or archive, out / "scans"))
        if own:
            own.unlink()
    if not (out / "study.yaml").exists():
        write_text(out / "study.yaml", bundled("config/oasis1-mri.yaml").read_text(encoding="utf-8"))
    return out / "study.yaml"


def _download_table(url: str, table: Path) -> None:
    arrived = table.with_suffix(".downloaded")
    _download(url, arrived)
    if b"CDR" not in arrived.read_bytes().partition(b"\n")[0]:
        arrived.unlink()
        raise InputError(f"{url} did not give the OASIS table. Save it by hand as {table}, and run again.")
    arrived.rename(table)


def _md5(archive: Path) -> str:
    with archive.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _write_tables(out: Path, names: list[str]) -> None:
    rows = [[name.removeprefix("OASIS_"), f"scans/{name}/norm.nii.gz", f"scans/{name}/seg35.nii.gz"] for name in names]
    if not (out / "atlases.tsv").exists():
        write_tsv(out / "atlases.tsv", ["person", "t1w", "labels"], rows[:: max(1, len(rows) // ATLASES)][:ATLASES])
    write_tsv(out / "scans.tsv", ["ID", "t1w", "labels"], rows)


def _unpack(archive: Path, folder: Path) -> list[str]:
    """Only regular files with the expected names are read, and no path from the archive is used as it stands."""
    log.info("Unpacking %s", archive.name)
    names = set()
    with tarfile.open(archive) as bundle:
        for member in bundle:
            if (match := WANTED.fullmatch(member.name)) and member.isfile() and member.size < LARGEST_MEMBER_BYTES:
                if not (path := folder / match[1] / f"{match[2]}.nii.gz").exists():
                    with atomic(path) as partial, partial.open("wb") as file:
                        shutil.copyfileobj(bundle.extractfile(member), file)  # type: ignore[arg-type]
                names.add(match[1])
    return sorted(names)


def _download(url: str, path: Path) -> None:
    """It resumes where it stopped, and `path` appears only once it is whole."""
    if path.exists():
        return
    partial = path.with_name(f"{path.name}.part")
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Range": f"bytes={have}-", "Accept-Encoding": "identity"}
    try:
        with requests.get(url, headers=headers, stream=True, timeout=60) as reply:
            if reply.status_code != requests.codes.range_not_satisfiable:  # which says that the part is already whole
                reply.raise_for_status()
                _save(reply, partial, have if reply.status_code == requests.codes.partial_content else 0)
    except requests.RequestException as error:
        raise InputError(f"The download of {url} stopped ({error}). Run the same command to resume it.") from error
    partial.rename(path)


def _save(reply: requests.Response, partial: Path, start: int) -> None:
    total = start + int(reply.headers.get("Content-Length", 0))
    progress = Progress(f"MB of {partial.stem}", total >> 20)
    with partial.open("ab" if start else "wb") as file:
        for chunk in reply.iter_content(CHUNK_BYTES):
            file.write(chunk)
            progress.update(file.tell() >> 20)
