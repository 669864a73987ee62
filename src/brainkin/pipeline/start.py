"""What the Snakefile does before any job runs, and after the last."""

import atexit
import gc
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from brainkin.config.loading import read_config
from brainkin.config.settings import Settings
from brainkin.errors import InputError
from brainkin.files import read_record, stamp, write_json, write_text
from brainkin.paths import Layout, bundled
from brainkin.pipeline.jobs import killed_by, plain_error, record, run_job
from brainkin.pipeline.options import names_the_dry_executor
from brainkin.pipeline.planning import Planned, make_plan
from brainkin.pipeline.replacing import before_replacing
from brainkin.pipeline.targets import public_files
from brainkin.pipeline.workers import Workers
from brainkin.results import claiming
from brainkin.results.manifest import Manifest
from brainkin.results.plan import Plan
from brainkin.studies.checking import read_inputs
from brainkin.studies.inputs import Inputs

# The lock, and a dry run's files, last as long as Snakemake does.
_held = ExitStack()


@dataclass(frozen=True)
class Run:
    plan: Plan
    stamps: dict[Path, Any] = field(default_factory=dict)  # of the user's files, at the start
    stand_ins: dict[Path, Path] = field(default_factory=dict)
    workers: Workers = field(default_factory=Workers)

    def work(self, job: str, logs: list[str], *arguments: Any, publishes: bool = False) -> None:
        """The body of every rule. The function that `job` names is given the stored results, and then the arguments."""
        from snakemake.exceptions import WorkflowError

        task = partial(run_job, job, self.plan, str(logs[0]), *arguments, publishes=publishes)
        if (status := self.workers.run(task)) < 0:
            killed = killed_by(-status)
            record(InputError(killed), self.plan.layout.problems)
            raise WorkflowError(killed)
        if status:
            raise WorkflowError(f"The job failed. Its log is {logs[0]}")

    def publish(self, job: str, logs: list[str], *arguments: Any) -> None:
        """The job's second argument is an empty results folder, whose files then move into the real one."""
        self.work(job, logs, *arguments, publishes=True)

    def frozen(self, path: Path) -> str:
        """A file that was written at the start. A dry run writes nothing to the results, so it has stand-ins."""
        return str(self.stand_ins.get(path, path))

    def finish(self) -> None:
        _hasten_exit()
        with exiting():
            with Manifest.held(self.plan.layout) as manifest:
                manifest.remove_outdated()
            if changed := [path for path, before in self.stamps.items() if stamp(path) != before]:
                raise InputError(f"{changed[0]} changed during the run, so the results are out of date. Run it again.")


def _hasten_exit() -> None:
    """Python would wait a second for the scheduler's last timers, and then search all its objects for garbage."""
    for timer in (thread for thread in threading.enumerate() if isinstance(thread, threading.Timer)):
        if getattr(timer.function, "__module__", "").startswith("snakemake.scheduling"):
            timer.cancel()
    atexit.register(gc.freeze)


@contextmanager
def exiting() -> Iterator[None]:
    """Snakemake would show a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"Error: {plain_error(error) or error}")


def start(config: dict[str, Any], files: list[Path], overrides: dict[str, Any], *, is_main: bool, is_dry: bool) -> Run:
    """Check the study, freeze it, and replace `config` by its resolved settings."""
    with exiting():
        content, folder = _content(config, files, overrides)
        if is_main:
            run = _begin(read_inputs(content, folder), files, is_dry or names_the_dry_executor(sys.argv[1:]))
        else:  # On a cluster node, which reads the Snakefile again.
            output = content.get("output") or Settings.model_fields["output"].default
            run = Run(read_record(Layout(Path(output)).plan, Plan))
    config.clear()
    config.update(run.plan.settings.model_dump(mode="json"))
    return run


def inspect(inputs: Inputs, plan: Plan, layout: Layout, configs: list[Path]) -> Manifest:
    return claiming.inspect(layout, public_files(plan, inputs, layout), [*configs, *inputs.tables, *inputs.images])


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


def _begin(inputs: Inputs, configs: list[Path], is_dry: bool) -> Run:
    planned = make_plan(inputs)
    plan, layout = planned.plan, planned.plan.layout
    # `brainkin run` leaves its resolved config in the working folder, from where it is cleared like the rest.
    configs = [path for path in configs if path.resolve().parent != layout.resolved_config.parent.resolve()]
    if is_dry:
        return Run(plan, stand_ins=_stand_ins(planned, inspect(inputs, plan, layout, configs)))
    if not layout.lock.exists():
        inspect(inputs, plan, layout, configs)  # A folder that is refused gets not even a lock.
    _held.enter_context(claiming.lock(layout))
    manifest = inspect(inputs, plan, layout, configs)
    if notice := before_replacing(manifest, planned):
        print(f"Note: {notice}", file=sys.stderr)
    claiming.claim(manifest)
    for path, write in planned.frozen.items():
        if not path.exists():
            write(path)
    write_json(layout.plan, plan)
    layout.problems.unlink(missing_ok=True)
    claiming.renew(manifest)
    return Run(plan, {path: stamp(path) for path in [*configs, *inputs.tables, *inputs.images]})


def _stand_ins(planned: Planned, manifest: Manifest) -> dict[Path, Path]:
    layout = planned.plan.layout
    folder = Path(_held.enter_context(tempfile.TemporaryDirectory(prefix="brainkin-dry-run-")))
    unwritten = [path for path in (*planned.frozen, layout.renewal) if not path.exists()]
    stand_ins = {
        path: folder / path.relative_to(layout.root) for path in unwritten + [layout.renewal] * bool(manifest.outdated)
    }
    for path in stand_ins.values():
        write_text(path, "")
    return stand_ins
