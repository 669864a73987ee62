"""`brainkin predict`: from a table of new people to a table of their classes."""

from pathlib import Path

from brainkin.common.files import write_tsv
from brainkin.common.progress import log
from brainkin.errors import InputError
from brainkin.model import predictions
from brainkin.model.classifying import classify
from brainkin.model.new_people import read_new_people
from brainkin.model.predictions import Predicted
from brainkin.model.stored import Model
from brainkin.mri.maps.export import save_likeness
from brainkin.results.own_files import OwnFiles


def predict(
    model_folder: Path,
    table: Path,
    out: Path,
    cores: int = 1,
    segment_command: str | None = None,
    *,
    are_different: bool = False,
    maps_folder: Path | None = None,
    for_pages: bool = False,
) -> list[Predicted]:
    """With `are_different`, people who only resemble training people, as twins would, are not refused."""
    if out.exists() and out.samefile(table):
        raise InputError(f"{out} is the table of people itself. Choose another --out.")
    (own := OwnFiles.file(out, "--out")).replaceable()
    model = Model.load(model_folder)
    if maps_folder and "maps" not in model.needs:
        raise InputError("--maps needs a model whose first MRI method is `auto`.")
    if maps_folder and maps_folder.exists() and any(maps_folder.iterdir()):
        raise InputError(f"{maps_folder} is not empty. Give --maps a new folder.")
    people = read_new_people(model, table, segment_command, are_different=are_different)
    rows = classify(model, people, cores, with_maps=for_pages or bool(maps_folder), with_moves=for_pages)
    if maps_folder:
        maps = {row.id: row.likeness for row in rows if row.likeness is not None}
        save_likeness(maps_folder, maps, model.space, is_mni=model.settings.mri_section.uses_mni)
    with own.replacing() as folder:
        write_tsv(folder / out.name, *predictions.as_table(rows, model), simulated=model.is_simulated)
    predictions.say_what_was_found(rows, model)
    log.info("Wrote %s. For research, not diagnosis.", out)
    return rows
