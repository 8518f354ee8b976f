"""A data folder, opened: the record, the blobs and everything that works on them."""

from pathlib import Path
from typing import Self

from snapfind.access.keys import Keys
from snapfind.catalog.commerce import Offers, Reviews, Stores
from snapfind.catalog.products import Products
from snapfind.catalog.reference_blobs import ReferenceBlobs
from snapfind.catalog.reference_embeddings import ReferenceEmbeddings
from snapfind.catalog.references import ReferenceImages
from snapfind.embedding.model import shared_model
from snapfind.errors import InvalidInputError
from snapfind.exemplars.gallery import Gallery
from snapfind.generations.catalog_trainer import CatalogTrainer
from snapfind.generations.generation import Generation, starter_generation
from snapfind.generations.shelf import Shelf
from snapfind.index.catalog_index import CatalogIndex
from snapfind.library.library import Library
from snapfind.storage.blobs import Blobs
from snapfind.storage.record import Record

RECORD_FILE = "record.db"


class DataFolder:
    """Created if it is not there. Several processes may have one folder open."""

    def __init__(self, path: Path, model_folder: Path | None = None) -> None:
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInputError(f"cannot use {path} for data: {error.strerror}") from error
        self.path = path
        self.record = Record(path / RECORD_FILE)
        blobs = Blobs(path / "blobs")
        self.images = ReferenceImages(self.record, ReferenceBlobs(blobs))
        self.model = shared_model(model_folder)
        self.embeddings = ReferenceEmbeddings(self.images.blobs, self.model)
        self.products = Products(self.record, self.images)
        self.stores = Stores(self.record)
        self.offers = Offers(self.record, self.products, self.stores)
        self.reviews = Reviews(self.record)
        self.keys = Keys(self.record)
        self.shelf = Shelf(blobs, "generations", Generation.from_bytes, starter_generation)
        self.index = CatalogIndex(
            self.record, self.images.blobs, self.embeddings, self.shelf, path / "indexes"
        )
        self.trainer = CatalogTrainer(
            self.images, self.embeddings, self.shelf, self.index, path / "training.lock"
        )
        self.library = Library(self.record, blobs, self.model, path)
        self.gallery = Gallery(self.library, path / "exemplars.lock")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.library.text.close()
        self.record.close()
