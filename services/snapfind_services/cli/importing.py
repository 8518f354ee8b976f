"""An import as a command runs it: with progress, the model, indexing and a check of each image."""

from snapfind.holdings import Holdings
from snapfind.importing import runs
from snapfind.importing.importer import Summary
from snapfind.importing.sources import Source
from snapfind_services.assembly import open_gateway
from snapfind_services.cli.console import Output, progress, say
from snapfind_services.gateway.enrolment import Enrolment
from snapfind_services.settings import Settings


def run_import(data: Holdings, source: Source, output: Output, *, auto: bool) -> Summary:
    if source.ignored_columns:
        say(f"Columns not imported: {', '.join(sorted(source.ignored_columns))}")
    done = runs.run_import(data, source, progress, auto=auto)
    for failure in done.failures:
        output.failure({"source": failure.source}, failure.cause)
    return done


def report_warnings(data: Holdings, done: Summary, output: Output) -> int:
    """Check each image that was added; returns how many warnings there were."""
    count = 0
    with open_gateway(data, Settings()) as gateway:
        for source, warning in Enrolment(data, gateway.backends.calls()).check_all(done.added):
            count += 1
            details = {"source": source, "kind": warning.kind, "product_id": warning.product_id}
            output.warning(details, f"{source}: {warning.message}")
    return count
