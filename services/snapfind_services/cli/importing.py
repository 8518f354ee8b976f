"""An import as a command runs it: with progress, the model, indexing and a check of each image."""

from contextlib import suppress

import sqlalchemy as sa

from snapfind.catalog.enrolment import ImageWarning
from snapfind.catalog.models import ReferenceImage
from snapfind.data_folder import DataFolder
from snapfind.errors import NotFoundError
from snapfind.importing.importer import Summary, import_source
from snapfind.importing.sources import Source
from snapfind.parallel import parallel_map
from snapfind.storage.schema import reference_images
from snapfind_services.assembly import open_gateway
from snapfind_services.cli.console import Output, progress, say
from snapfind_services.gateway.enrolment import Enrolment
from snapfind_services.settings import Settings


def run_import(folder: DataFolder, source: Source, output: Output, *, auto: bool) -> Summary:
    """Without `auto` nothing is downloaded, and a new catalog does without the model.

    A catalog that already uses the model keeps it, so that its answers do not quietly get worse.
    """
    if not auto and folder.record.pin().embedded and not _references(folder):
        folder.trainer.retrain(embedded=False)
    embedded = folder.record.pin().embedded
    if auto or embedded:
        folder.model.fetch(download=auto)
        folder.model.image_tower()  # a damaged file is one error, not one for each image
    if source.ignored_columns:
        say(f"Columns not imported: {', '.join(sorted(source.ignored_columns))}")
    images = sum(len(listing.images) for listing in source.listings.values())
    with progress("Importing", images) as advance:
        done = import_source(folder, source, advance)
    for failure in done.failures:
        output.failure({"source": failure.source}, failure.cause)
    if auto and not embedded:
        start_using_model(folder)
    say("Indexing")
    folder.trainer.keep_up()
    return done


def start_using_model(folder: DataFolder) -> int:
    """Embed every reference, then swap in a generation that uses them; returns its number."""

    def embed(reference: int) -> None:
        with suppress(NotFoundError):
            folder.embeddings.of(reference)

    folder.model.fetch()
    references = _references(folder)
    with progress("Embedding", len(references)) as advance:
        for _ in parallel_map(embed, references):
            advance()
    return folder.trainer.retrain(embedded=True)


def report_warnings(folder: DataFolder, done: Summary, output: Output) -> int:
    """Check each image that was added; returns how many warnings there were."""
    count = 0
    with open_gateway(folder, Settings()) as gateway:
        enrolment = Enrolment(folder, gateway.backends.calls())

        def check(image: ReferenceImage) -> list[ImageWarning]:
            with suppress(NotFoundError):
                return enrolment.check(image)
            return []

        checked = parallel_map(check, (image for _, image in done.added))
        for (source, _), found in zip(done.added, checked, strict=True):
            for warning in found:
                count += 1
                details = {"source": source, "kind": warning.kind, "product_id": warning.product_id}
                output.warning(details, f"{source}: {warning.message}")
    return count


def _references(folder: DataFolder) -> list[int]:
    with folder.record.reading() as connection:
        return list(connection.scalars(sa.select(reference_images.c.reference)))
