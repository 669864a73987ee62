"""The `brainkin` command. Each command imports what it needs, so that `--help` answers at once."""

import logging
import shlex
import sys
from pathlib import Path
from typing import Any

import click

from brainkin import __version__
from brainkin.errors import InputError

FILE = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)
PASS_THROUGH = {"ignore_unknown_options": True}


def _core_count(_context: click.Context, _option: click.Parameter, value: str) -> int:
    from joblib import cpu_count  # Those that this process may use, which on a cluster are fewer than the node has.

    if value != "all" and not (value.isdecimal() and int(value)):
        raise click.BadParameter("give a whole number above 0, or all.")
    return cpu_count() if value == "all" else int(value)


cores_option = click.option(
    "--cores", "-c", default="all", show_default=True, callback=_core_count, metavar="N", help="Cores to use."
)
segment_option = click.option(
    "--segment-command", metavar="COMMAND", help="What labels new scans, if the study used `segment.command`."
)
different_option = click.option(
    "--different-people", is_flag=True, help="Accept people who only resemble training people, such as twins."
)
verbose_option = click.option(
    "--verbose", "-v", is_flag=True, help="Show all that Snakemake says, in place of a progress bar."
)
snakemake_options = click.argument("snakemake_options", nargs=-1, type=click.UNPROCESSED)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            place = f": {error.filename}" if error.filename else "."
            raise click.ClickException(f"{error.strerror or error}{place}") from error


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
    from brainkin.config.reading import read_config
    from brainkin.studies.checking import read_inputs
    from brainkin.studies.overview import overview

    click.echo("\n".join(overview(read_inputs(read_config(config), config.parent, read_scans=True))))


@main.command(context_settings=PASS_THROUGH)
@click.argument("config", type=FILE)
@click.option("--out", type=FOLDER, default="results", show_default=True, help="The results folder.")
@cores_option
@verbose_option
@snakemake_options
def run(config: Path, out: Path, cores: int, verbose: bool, snakemake_options: tuple[str, ...]) -> None:
    """Run a study, or finish an interrupted one. Further options and targets go to Snakemake."""
    from brainkin.pipeline.launch import launch

    raise SystemExit(launch(config, out, str(cores), list(snakemake_options), verbose=verbose))


@main.command(context_settings=PASS_THROUGH)
@click.option("--out", type=FOLDER, default="brainkin-demo", show_default=True, help="The results folder.")
@cores_option
@verbose_option
@snakemake_options
@click.pass_context
def demo(context: click.Context, **options: Any) -> None:
    """Run the whole workflow on a small simulated cohort."""
    from brainkin.common.paths import bundled

    context.invoke(run, config=bundled("config/config.yaml"), **options)


@main.command()
@click.argument("folder", type=FOLDER)
@cores_option
def example(folder: Path, cores: int) -> None:
    """Write a small simulated cohort of scans, for the tutorial."""
    from brainkin.simulate.cohort import write_example

    write_example(folder, cores)
    click.echo(f"Wrote a simulated cohort to {folder / 'cohort'}, and six more people to {folder / 'new'}.")


@main.command()
@click.argument("data", type=click.Path(path_type=Path, exists=True))
@click.option("--participants", type=FILE, help="The table of people, if it is not in DATA.")
@click.option("--prefer", multiple=True, help="Where several scans fit a person, take the one whose path holds this.")
@click.option("--all-scans", is_flag=True, help="Keep every scan of a person, as visits.")
@click.option(
    "--outcome", metavar="COLUMN", help="For a table alone: the column to predict, if its name is not a usual one."
)
def init(data: Path, participants: Path | None, prefer: tuple[str, ...], all_scans: bool, outcome: str | None) -> None:
    """Print a config for a table, or for a folder: of T1 scans, BIDS, FreeSurfer, FastSurfer, FIRST or neurite."""
    if data.is_file():
        from brainkin.discovery.table_init import config_for_table

        click.echo(config_for_table(data, outcome))
        return
    from brainkin.discovery.init import config_for

    def ask(subject: str, options: list[str]) -> int:
        listing = "".join(f"  {number}. {option}\n" for number, option in enumerate(options, start=1))
        question = f"Several scans fit {subject}:\n{listing}Which"
        return click.prompt(question, type=click.IntRange(1, len(options)), err=True) - 1

    click.echo(config_for(data, participants, prefer, all_scans, ask if sys.stdin.isatty() else None))


@main.command()
@click.argument("results", type=FOLDER)
@click.argument("participants", type=FILE)
@click.option("--out", type=FILE, default="predictions.tsv", show_default=True)
@segment_option
@different_option
@click.option("--pages", type=FOLDER, help="A folder, for one HTML page per person.")
@click.option("--maps", type=FOLDER, help="A new folder, for maps of where each brain looks like which class.")
@cores_option
def predict(
    results: Path,
    participants: Path,
    out: Path,
    segment_command: str | None,
    different_people: bool,
    maps: Path | None,
    pages: Path | None,
    cores: int,
) -> None:
    """Classify new people with the model of a finished study."""
    from brainkin.model.predict import predict
    from brainkin.model.stored import Model
    from brainkin.report.sections import sections_of
    from brainkin.results.own_files import OwnFiles

    if pages:
        (own := OwnFiles.of_kind(pages, "html", "--pages")).replaceable()
        if not (write_pages := sections_of((model := Model.load(results)).outcome).write_pages):
            raise InputError("This model's kind of outcome has no pages. Leave out --pages.")
    options = {"are_different": different_people, "for_pages": bool(pages)}
    rows = predict(results, participants, out, cores, segment_command, maps_folder=maps, **options)
    if pages and write_pages:
        with own.replacing() as empty:
            write_pages(rows, model, empty)
        click.echo(f"Pages: {pages}", err=True)


@main.command()
@click.argument("results", type=FOLDER)
@click.argument("cohort", type=FILE)
@click.option("--out", type=FOLDER, default="validation", show_default=True, help="The folder for its results.")
@segment_option
@different_option
@cores_option
def validate(
    results: Path, cohort: Path, out: Path, segment_command: str | None, different_people: bool, cores: int
) -> None:
    """Test a finished study's model on another cohort: a table, or a config with its own joins and codings."""
    from brainkin.model.stored import Model
    from brainkin.validation.report import check_folder, write_validation
    from brainkin.validation.scoring import validate

    check_folder(out)
    found = validate(Model.load(results), cohort, cores, segment_command, are_different=different_people)
    click.echo("\n".join([*write_validation(found, out), f"Results: {out.absolute() / 'report.html'}"]))


@main.command()
@click.argument("config", type=FILE)
@click.option("--out", type=FILE, default="template.nii.gz", show_default=True)
@click.option("--results", type=FOLDER, default="results", show_default=True, help="Where prepared scans are kept.")
@cores_option
def template(config: Path, out: Path, results: Path, cores: int) -> None:
    """Build a study's own template, for the template route."""
    from brainkin.pipeline.template import write_template

    write_template(config, out, results, cores)
    click.echo(f"Wrote {out}. Name it in `mri.registration.template`, with `route: template`.")


@main.command()
def install_ants() -> None:
    """Make the environment that `engine: ants` and `aligner: ants` need."""
    from brainkin.mri.antspy.environment import install

    click.echo(f"ANTs is in {install()}.")


@main.command()
@click.argument("dataset", type=click.Choice(["oasis1"]))
@click.option("--out", type=FOLDER, default="oasis1", show_default=True)
@click.option("--agree", is_flag=True, help="Accept the terms without being asked.")
@click.option("--archive-url", help="A mirror of the scans' archive.")
@click.option("--md5", help="That archive's checksum, if it is not the original's.")
@click.option("--table-url", help="A mirror of the table.")
def fetch(
    dataset: str, out: Path, agree: bool, archive_url: str | None, md5: str | None, table_url: str | None
) -> None:
    """Download an open data set, and write a config for it."""
    from brainkin.discovery import oasis

    click.echo(oasis.TERMS)
    if not agree:
        click.confirm("Do you agree to these terms?", abort=True)
    config = oasis.fetch_oasis1(
        out, archive_url or oasis.ARCHIVE_URL, md5 or oasis.ARCHIVE_MD5, table_url or oasis.TABLE_URL
    )
    click.echo(f"Next: brainkin run {shlex.quote(str(config))}")
