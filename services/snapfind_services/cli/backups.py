"""snapfind backup, snapfind restore."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from snapfind.errors import ConflictError
from snapfind_services.cli.console import Output, progress
from snapfind_services.cli.options import DEFAULT_DATA, Data, Json


def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder.")],
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Copy one moment of the catalog, library and keys, while a server goes on serving."""
    from snapfind.moving import copy_holdings
    from snapfind_services.cli.workspace import open_data, open_folder

    require_new(folder)
    # Under its own name, a backup is whole.
    draft = folder.absolute().with_name(f"{folder.absolute().name}.unfinished")
    shutil.rmtree(draft, ignore_errors=True)
    with open_data(data) as source, open_folder(draft, create=True) as target:
        counts = copy_holdings(source, target, progress)
    draft.rename(folder)
    report_copy(counts, Output(as_json))


def restore(
    folder: Annotated[Path, typer.Argument(help="A backup.")],
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Copy a backup into a data folder or cluster that has no catalog or library."""
    from snapfind.moving import copy_holdings
    from snapfind_services.cli.workspace import open_data, open_folder

    with open_folder(folder) as source, open_data(data, create=True) as target:
        report_copy(copy_holdings(source, target, progress), Output(as_json))


def require_new(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ConflictError(f"{folder} is already there; name a new folder")


def report_copy(counts: dict[str, int], output: Output) -> None:
    told = ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in counts.items() if n)
    output.result(counts, f"Copied: {told or 'nothing'}.")
    if lost := counts.get("lost_images"):
        output.failure({}, f"the source has lost {lost} image files; their rows were copied")
    output.finish()
