"""`brainkin fetch`, against a server of made-up files on loopback."""

import hashlib
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from click.testing import CliRunner

from brainkin.cli import main
from brainkin.config.reading import read_config
from brainkin.studies.checking import read_inputs

IDS = [f"OAS1_{number:04}_MR1" for number in range(70)]
DRAWN = np.random.default_rng(0).integers(0, [[30], [200], [90]], (3, 70))
AGES = np.where(np.arange(70) < 10, 50, 60 + DRAWN[0] - DRAWN[0, 10:].min())
TABLE = "ID,M/F,Age,Educ,MMSE,CDR,eTIV,nWBV\n" + "".join(
    f"{name},{'MF'[at % 2]},{age},{at % 5},{20 + at % 11},{at % 3 / 2},{1400 + head},0.{700 + brain}\n"
    for at, (name, age, head, brain) in enumerate(zip(IDS, AGES, *DRAWN[1:], strict=True))
)


def archive():
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as bundle:
        names = [f"./OASIS_{name}/{file}.nii.gz" for name in IDS for file in ("norm", "seg35", "orig")]
        for name in [*names, "../outside.txt", "../../OASIS_OAS1_0001_MR1/norm.nii.gz"]:
            member = tarfile.TarInfo(name)
            member.size = 900
            bundle.addfile(member, io.BytesIO(bytes(900)))
        link = tarfile.TarInfo("OASIS_OAS1_0999_MR1/norm.nii.gz")
        link.type, link.linkname = tarfile.SYMTYPE, "../../outside.txt"
        bundle.addfile(link)
    return content.getvalue()


@pytest.fixture
def server(monkeypatch):
    """The first request for the archive breaks off half way."""
    files, starts = {"/table": TABLE.encode(), "/archive": archive()}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
            body = files[self.path][start:]
            starts.extend([start] * (self.path == "/archive"))
            self.send_response(206)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if self.path == "/archive" and len(starts) == 1 else body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{http.server_port}"
        yield (
            ["--archive-url", f"{base}/archive", "--table-url", f"{base}/table"],
            hashlib.md5(files["/archive"]).hexdigest(),
            starts,
        )
        http.shutdown()


def test_fetch_asks_resumes_verifies_and_unpacks_safely(server, tmp_path):
    (mirrors, md5, starts), out = server, tmp_path / "a/b/oasis"

    def fetch(answer, checksum=md5):
        return (
            CliRunner()
            .invoke(main, ["fetch", "oasis1", "--out", str(out), *mirrors, "--md5", checksum], input=answer)
            .output
        )

    assert "Data Use Agreement" in fetch("n\n")
    assert not out.exists()
    assert "resume" in fetch("y\n")
    assert "checksum" in fetch("y\n", "0" * 32)
    assert starts[1] > 0
    assert "Next: brainkin run" in fetch("y\n")
    assert all(path.is_relative_to(out) and not path.is_symlink() for path in tmp_path.rglob("*.*"))
    assert len(list(out.glob("scans/*/*"))) == 140
    cohort = read_inputs(read_config(out / "study.yaml"), out).cohorts["mri"]
    assert (len(cohort), cohort.age.min(), cohort.class_names) == (60, 60, ["CN", "MCI", "AD"])
