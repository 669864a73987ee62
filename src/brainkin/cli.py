"""The `brainkin` command. Each command imports what it needs, so that `--help` answers at once."""

import logging
import os
from pathlib import Path
from typing import Any

import click

from brainkin import __version__
from brainkin.errors import InputError

FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)
PASS_THROUGH = {"ignore_unknown_options": True}

cores_option = click.option("--cores", "-c", default=str(os.cpu_count() or 1), help="Cores to use.  [default: all]")
snakemake_options = click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            raise click.ClickException(f"{error.strerror or error}: {error.filename or ''}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Tell ageing, MCI and Alzheimer's disease apart by nearest neighbours. For research, not diagnosis."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("brainkin").setLevel(logging.INFO)


@main.command()
@click.argument("config", type=FILE)
def check(config: Path) -> None:
    """List every problem in a study's inputs, or its class counts and cost."""
    from brainkin.config import read_config
    from brainkin.study.inputs import read_inputs
    from brainkin.study.overview import overview

    click.echo("\n".join(overview(read_inputs(read_config(config), config.parent, read_scans=True))))


@main.command(context_settings=PASS_THROUGH)
@click.argument("config", type=FILE)
@click.option("--out", type=FOLDER, default="results", show_default=True, help="The results folder.")
@cores_option
@snakemake_options
def run(config: Path, out: Path, cores: str, snakemake_options: tuple[str, ...]) -> None:
    """Run a study, or finish an interrupted one. Further options and targets go to Snakemake."""
    from brainkin.study.launch import launch

    raise SystemExit(launch(config, out, cores, list(snakemake_options)))


@main.command(context_settings=PASS_THROUGH)
@click.option("--out", type=FOLDER, default="brainkin-demo", show_default=True, help="The results folder.")
@cores_option
@snakemake_options
@click.pass_context
def demo(context: click.Context, **options: Any) -> None:
    """Run the whole workflow on a small simulated cohort."""
    from brainkin.layout import bundled

    context.invoke(run, config=bundled("config/config.yaml"), **options)
