"""snapfind import, snapfind rebuild."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from snapfind_services.cli.console import Output, progress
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
        done.counts | {"warnings": warned},
        f"Products: {done.products_created} new, {done.products_updated} updated, "
        f"{done.products_unchanged} unchanged. Images: {len(done.added)} new, "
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
    from snapfind.importing.runs import run_rebuild
    from snapfind_services.cli.workspace import open_data

    with open_data(data) as folder:
        made = run_rebuild(folder, progress, auto=method is ImportMethod.AUTO if method else None)
    text = "Generation {generation}: {references} reference images, {words} words."
    Output(as_json).result(made, text.format(**made))
