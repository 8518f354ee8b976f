"""snapfind import, snapfind rebuild."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from snapfind_services.cli.console import Output, progress, say
from snapfind_services.cli.options import DEFAULT_DATA, Data, Json

if TYPE_CHECKING:
    from snapfind.data_folder import DataFolder
    from snapfind.importing.importer import Summary
    from snapfind.importing.sources import Source


class ImportMethod(StrEnum):
    AUTO = "auto"
    PHRASES = "phrases"


def import_catalog(
    catalog: Annotated[
        Path, typer.Argument(help="A CSV file, or a folder with a subfolder per product.")
    ],
    method: Annotated[
        ImportMethod,
        typer.Option(
            case_sensitive=False, help="auto serves every method; phrases never downloads a model."
        ),
    ] = ImportMethod.AUTO,
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Add a catalog's products and images, or update them. Safe to run again."""
    from snapfind.importing.sources import read_source
    from snapfind_services.cli.workspace import open_data

    output, source = Output(as_json), read_source(catalog)
    with open_data(data, create=True) as folder:
        done = run_import(folder, source, output)
    output.result(
        {name: count for name, count in vars(done).items() if name != "failures"}
        | {"failed": len(done.failures)},
        f"Products: {done.products_created} new, {done.products_updated} updated, "
        f"{done.products_unchanged} unchanged. Images: {done.images_added} new, "
        f"{done.images_unchanged} unchanged. Errors: {len(done.failures)}.",
    )
    output.finish()


def run_import(folder: "DataFolder", source: "Source", output: Output) -> "Summary":
    """Import with progress, report what failed, and leave the catalog indexed."""
    from snapfind.importing.importer import import_source

    if source.ignored_columns:
        say(f"Columns not imported: {', '.join(sorted(source.ignored_columns))}")
    with progress(
        "Importing", sum(len(listing.images) for listing in source.listings.values())
    ) as advance:
        done = import_source(folder, source, advance)
    for failure in done.failures:
        output.failure({"source": failure.source}, failure.cause)
    say("Indexing")
    folder.trainer.keep_up()
    return done


def rebuild(data: Data = DEFAULT_DATA, as_json: Json = False) -> None:
    """Fit a new vocabulary and index now. A running server switches to it."""
    from snapfind_services.cli.workspace import open_data

    with open_data(data) as folder:
        number = folder.trainer.retrain()
        size = folder.index.size(folder.record.pin())
    Output(as_json).result(
        {"generation": number, **vars(size)},
        f"Generation {number}: {size.references} reference images, {size.words} words.",
    )
