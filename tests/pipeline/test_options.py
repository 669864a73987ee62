import pytest
from snakemake.cli import parse_args

from brainkin.common.paths import bundled
from brainkin.errors import InputError
from brainkin.pipeline.options import Options


@pytest.mark.parametrize("words", ["-n", "-np", "-pn", "--dry-run", "--dryrun", "-e dryrun", "--executor=dryrun"])
def test_every_spelling_of_a_dry_run_is_one(words):
    assert Options.of(words.split()).is_dry


@pytest.mark.parametrize("words", ["dryrun", "--config title=dryrun", "-p", "--nolock"])
def test_nothing_else_is(words):
    assert not Options.of(words.split()).is_dry


@pytest.mark.parametrize("words", ["--dry", "--profile nowhere"])
def test_what_snakemake_would_refuse_is_refused_at_once(words):
    with pytest.raises(InputError, match=words.split()[-1]):
        Options.of(words.split())


@pytest.mark.parametrize("words", [["--profile", "slurm"], ["--profile=slurm"]])
def test_a_users_own_profile_comes_first(words, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert Options.of(words).words[-1].endswith(str(bundled("profiles/slurm")))
    (tmp_path / "snakemake/slurm").mkdir(parents=True)
    (tmp_path / "snakemake/slurm/config.yaml").write_text("dry-run: true\n")
    assert Options.of(words).words[-len(words) :] == words
    assert Options.of(words).is_dry


@pytest.mark.parametrize(("status", "command"), [(0, "sacct"), (1, "squeue")])
def test_the_profile_asks_sacct_only_where_there_are_accounts(status, command, tmp_path, monkeypatch):
    (tmp_path / "sacct").write_text(f"#!/bin/sh\nexit {status}\n")
    (tmp_path / "sacct").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    words = ["--profile", str(bundled("profiles/slurm")), "--workflow-profile", "none"]
    assert parse_args(words)[1].slurm_status_command == command


@pytest.mark.parametrize("words", ["summary.json", "-p summary.json", "--until summary.json -k summary.json"])
def test_a_target_brings_the_cohort_with_it(words):
    assert parse_args(["--workflow-profile", "none", *Options.of(words.split()).words])[1].targets == [
        "cohort",
        "summary.json",
    ]
