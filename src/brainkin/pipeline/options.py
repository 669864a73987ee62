"""What the options and profiles that pass through to Snakemake mean. Its own parser knows every spelling."""

import io
import shutil
import subprocess
from argparse import Namespace
from contextlib import redirect_stderr
from dataclasses import dataclass
from pathlib import Path

from brainkin.common.paths import bundled
from brainkin.errors import InputError

# With any of these, Snakemake runs no job, and the point is what it says.
ASKING = (
    "dryrun", "dag", "rulegraph", "filegraph", "d3dag", "lint", "summary", "detailed_summary", "list_rules",
    "list_target_rules", "list_changes", "list_input_changes", "list_params_changes", "list_untracked",
    "list_conda_envs", "print_compilation",
)  # fmt: skip


@dataclass(frozen=True)
class Options:
    words: list[str]
    is_dry: bool = False
    shows: bool = False

    @classmethod
    def of(cls, given: list[str]) -> Options:
        if not any(word.startswith("-") for word in given):  # Snakemake is slow to load.
            return cls(_with_the_cohort(given, given))
        words = _with_our_profiles(given)
        parsed = _parsed(words)
        is_dry = parsed.executor == "dryrun" or any(getattr(parsed, name) for name in ASKING)
        # Left alone, Snakemake's own report would show whatever is there, however old.
        more = ["--report-after-run"] * bool(parsed.report and not is_dry)
        return cls([*more, *_with_the_cohort(words, parsed.targets)], is_dry, parsed.printshellcmds)


def _with_the_cohort(words: list[str], targets: list[str] | None) -> list[str]:
    """Snakemake does not remake a missing input of a target that exists, so the first rule is asked for too."""
    if not targets:
        return words
    at = max(at for at in range(len(words)) if words[at : at + len(targets)] == targets)
    return [*words[:at], "cohort", *words[at:]]


def _parsed(words: list[str]) -> Namespace:
    """With what the profiles add."""
    from snakemake.cli import parse_args

    with redirect_stderr(io.StringIO()) as complaints:
        try:
            return parse_args(["--workflow-profile", "none", *words])[1]
        except SystemExit as stop:
            if not stop.code:  # It has shown its help or its version.
                raise
            raise InputError(complaints.getvalue().strip().rpartition("\n")[2]) from None


def _with_our_profiles(words: list[str]) -> list[str]:
    """A profile that Snakemake does not find among the user's own may be one of ours, such as `slurm`."""
    from snakemake.cli import get_profile_dir

    found = []
    for before, word in zip(["", *words], words, strict=False):
        option, equals, name = word.rpartition("=")
        is_ours = name == Path(name).name and (bundled("profiles") / name / "config.yaml").exists()
        if (option if equals else before) == "--profile" and is_ours and not get_profile_dir(name):
            word = f"{option}{equals}{bundled('profiles') / name}"
        found.append(word)
    return found


def status_command() -> str:
    """`squeue` forgets a job soon after it ends, so `sacct` is better. But that is installed with no accounts too."""
    asking = ["sacct", "--noheader", "--allocations", "--starttime", "now"]
    return "sacct" if shutil.which("sacct") and not subprocess.run(asking, capture_output=True).returncode else "squeue"
