"""What the Snakefile learns before any job runs. Reading it writes nothing."""

import itertools
import shlex
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from brainkin.common.files import read_json, read_record, stamp
from brainkin.common.paths import Layout, bundled
from brainkin.config.reading import read_config
from brainkin.config.settings import Settings
from brainkin.errors import DamagedFile, InputError
from brainkin.pipeline.jobs import plain_error
from brainkin.pipeline.planning import Planned, make_plan, public_files
from brainkin.results import claiming
from brainkin.results.manifest import Manifest
from brainkin.studies.checking import read_inputs
from brainkin.studies.inputs import Inputs
from brainkin.studies.plan import Plan, ScanList

if TYPE_CHECKING:
    from snakemake.settings.types import ConfigSettings


@dataclass(frozen=True)
class Run:
    """On a cluster node it has only the plan, which the cohort rule has written."""

    plan: Plan
    planned: Planned | None = None
    configs: list[Path] = field(default_factory=list)
    config_and_tables: list[Path] = field(default_factory=list)
    stamps: dict[Path, Any] = field(default_factory=dict)  # of all the user's files, at the start
    is_settled: bool = True  # whether the folder is frozen for this plan, with no result to renew
    redoes_simulation: bool = False
    _held: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def scans(self) -> ScanList:
        return self.planned.scans if self.planned else read_record(self.plan.layout.scan_list, ScanList)

    def lock(self) -> None:
        """For as long as Snakemake lives."""
        with exiting():
            self._held.enter_context(claiming.lock(self.plan.layout))

    def finish(self) -> None:
        with exiting():
            with Manifest.held(self.plan.layout) as manifest:
                manifest.remove_outdated()
            if changed := [path for path, before in self.stamps.items() if stamp(path) != before]:
                raise InputError(f"{changed[0]} changed during the run, so the results are out of date. Run it again.")


@contextmanager
def exiting() -> Iterator[None]:
    """Snakemake would show a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {plain_error(error) or error}")


def is_ours(main_snakefile: str, ours: str) -> bool:
    """Whether Snakemake was started on our Snakefile, or on the one at the root of a clone."""
    main, own = Path(main_snakefile).resolve(), Path(ours).resolve()
    return main == own or (main.parent == own.parents[1] and (main.parent / "src/brainkin").is_dir())


def read_run(config: dict[str, Any], given: ConfigSettings | None, *, is_main: bool) -> Run:
    """`given` is what the command line says of the config. A module has none."""
    with exiting():
        files = list(given.configfiles) if given else []
        content, folder = _content(config, files, dict(given.config) if given else {})
        if not is_main:
            output = content.get("output") or Settings.model_fields["output"].default
            return Run(read_record(Layout(Path(output)).plan, Plan))
        return _inspected(read_inputs(content, folder), files)


def _content(config: dict[str, Any], files: list[Path], overrides: dict[str, Any]) -> tuple[dict[str, Any], Path]:
    """The config, and where its paths start. The demo stands in when there is none."""
    from snakemake.utils import update_config

    content: dict[str, Any] = {}
    if not files and not {"participants", "simulate"} & set(config):
        files, overrides = [bundled("config/config.yaml")], dict(config)
    # The files are read again because Snakemake's YAML would turn the id 0012 into 10.
    for path in files:
        update_config(content, read_config(path))
    update_config(content, overrides if files else config)
    return content, files[-1].absolute().parent if files else Path.cwd()


def _inspected(inputs: Inputs, configs: list[Path]) -> Run:
    planned = make_plan(inputs)
    layout = planned.plan.layout
    # `brainkin run` leaves its resolved config in the working folder, from where it is cleared like the rest.
    configs = [path for path in configs if path.resolve().parent != layout.resolved_config.parent.resolve()]
    manifest, before = inspect(inputs, planned, layout, configs), _earlier_plan(layout.plan)
    is_settled = before.get("keys") == layout.keys and not claiming.needs_renewal(manifest)
    simulated = [path for path in map(manifest.path, manifest.contents.files) if path.is_relative_to(layout.simulated)]
    renewal = before["renewal"] if is_settled else next(n for n in itertools.count() if not layout.roster(n).exists())
    return Run(
        plan=replace(planned.plan, renewal=renewal),
        planned=planned,
        configs=configs,
        config_and_tables=[*configs, *inputs.tables],
        stamps={path: stamp(path) for path in [*configs, *inputs.tables, *inputs.images]},
        is_settled=is_settled,
        redoes_simulation=any(
            not manifest.is_current(path) or claiming.is_wrecked(manifest, path) for path in simulated
        ),
    )


def _earlier_plan(path: Path) -> dict[str, Any]:
    """One from the future was copied from another machine, and its folder has to be taken again."""
    with suppress(DamagedFile):
        return {} if _is_post_dated(path) else read_json(path)
    return {}


def inspect(inputs: Inputs, planned: Planned, layout: Layout, configs: list[Path]) -> Manifest:
    """Snakemake deletes a job's outputs before it starts, so a user's file among them must be found now."""
    outputs = public_files(planned.plan, planned.scans.ids, layout)
    return claiming.inspect(layout, outputs, [*configs, *inputs.tables, *inputs.images])


def declarable(paths: Iterable[Path]) -> list[Path]:
    """Of the user's files. Snakemake takes braces for wildcards, and fails a job with an input from the future."""
    return [path for path in paths if "{" not in str(path) and not _is_post_dated(path)]


def _is_post_dated(path: Path) -> bool:
    return path.exists() and path.stat().st_mtime > time.time()


def shell_prefix() -> str:
    """Snakemake gives the shell Python's path unquoted. If that has spaces, its first word becomes a function."""
    first, *rest = sys.executable.split()
    return (
        f'set -euo pipefail; {first}() {{{{ {shlex.quote(sys.executable)} "${{{{@:{len(rest) + 1}}}}}"; }}}}; '
        * bool(rest)
    )
