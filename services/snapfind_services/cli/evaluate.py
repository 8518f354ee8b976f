"""snapfind eval."""

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from snapfind.recognition.method import Method
from snapfind_services.cli.catalog import run_import
from snapfind_services.cli.console import Output, progress, say
from snapfind_services.cli.options import Json, QueryMethod


def evaluate(
    catalog: Annotated[Path, typer.Argument(help="What `snapfind import` takes.")],
    queries: Annotated[
        Path, typer.Argument(help="A CSV file with image, product_id and, optionally, group.")
    ],
    method: QueryMethod = Method.AUTO,
    sweep: Annotated[
        bool,
        typer.Option(
            help="Also run words and phrases with 0 to 50 references verified, as the paper does."
        ),
    ] = True,
    report: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to write the page of misses.")
    ] = Path("eval-report.html"),
    data: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Import into this folder, and keep it.",
            show_default="a temporary one",
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """Measure accuracy and time on labelled queries."""
    from snapfind.evaluation.queries import read_queries
    from snapfind.evaluation.report import render_report
    from snapfind.evaluation.tables import render_tables
    from snapfind.importing.sources import read_source
    from snapfind.recognition.warm_up import warm_up
    from snapfind_services import evaluation
    from snapfind_services.assembly import open_gateway
    from snapfind_services.cli.workspace import open_data
    from snapfind_services.settings import Settings

    output, source, labelled = Output(as_json), read_source(catalog), read_queries(queries)
    if unknown := sorted({query.product_id for query in labelled} - source.listings.keys()):
        some = ", ".join(unknown[:10])
        say(f"{len(unknown)} products are not in the catalog, so they count as misses: {some}")
    report.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        place = data or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="snapfind-")))
        folder = stack.enter_context(open_data(place, create=True))
        run_import(folder, source, output)
        warm_up()
        with (
            open_gateway(folder, Settings()) as gateway,
            progress("Querying", len(labelled)) as advance,
        ):
            done = evaluation.evaluate(gateway, labelled, method, advance, sweep=sweep)
        report.write_text(
            render_report(folder, str(catalog), done.results, done.trials), encoding="utf-8"
        )
    for query, cause in done.unreadable:
        output.failure({"image": str(query.image)}, cause)
    output.result(
        done.results | {"report": str(report)},
        f"{render_tables(done.results)}\n\nThe misses: {report}",
    )
    output.finish()
