"""snapfind import, snapfind rebuild."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from snapfind_services.cli.console import Output
from snapfind_services.cli.options import DEFAULT_DATA, Data, Json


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
    from snapfind_services.cli.importing import report_warnings, run_import
    from snapfind_services.cli.workspace import open_data

    output, source = Output(as_json), read_source(catalog)
    with open_data(data, create=True) as folder:
        done = run_import(folder, source, output, auto=method is ImportMethod.AUTO)
        warned = report_warnings(folder, done, output)
    output.result(
        {name: count for name, count in vars(done).items() if isinstance(count, int)}
        | {"failed": len(done.failures), "warnings": warned},
        f"Products: {done.products_created} new, {done.products_updated} updated, "
        f"{done.products_unchanged} unchanged. Images: {done.images_added} new, "
        f"{done.images_unchanged} unchanged. Errors: {len(done.failures)}. Warnings: {warned}.",
    )
    output.finish()


def rebuild(
    method: Annotated[
        ImportMethod | None,
        typer.Option(
            case_sensitive=False,
            help="From now on use the model (auto), or do without it (phrases).",
            show_default="as before",
        ),
    ] = None,
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Fit new generations to the catalog and the library. A running server switches to them."""
    from snapfind_services.cli.importing import start_using_model
    from snapfind_services.cli.workspace import open_data

    with open_data(data) as folder:
        if method is ImportMethod.AUTO or (method is None and folder.record.pin().embedded):
            number = start_using_model(folder)
        else:
            number = folder.trainer.retrain(embedded=False)
        if not folder.library.is_empty():
            folder.library.trainer.retrain()
        size = folder.index.size(folder.record.pin())
    Output(as_json).result(
        {"generation": number, **vars(size)},
        f"Generation {number}: {size.references} reference images, {size.words} words.",
    )
