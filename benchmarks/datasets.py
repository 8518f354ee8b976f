"""The measurement sets, under the folder that SNAPFIND_DATASETS names."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from snapfind.data_folder import DataFolder
from snapfind.evaluation.queries import LabelledQuery, read_queries
from snapfind.importing.importer import import_source
from snapfind.importing.sources import read_source

ROOT = Path(os.environ.get("SNAPFIND_DATASETS", Path(__file__).parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class DataSet:
    name: str
    catalog: Path

    @property
    def queries(self) -> list[LabelledQuery]:
        return read_queries(self.catalog.with_name("queries.csv"))

    def imported(self, cache: Path) -> DataFolder:
        """Its data folder under `cache`, made if it is not there yet."""
        data = DataFolder(cache / self.name)
        import_source(data, read_source(self.catalog))
        data.trainer.keep_up()
        return data

    def in_grey(self, cache: Path) -> "DataSet":
        """A copy under `cache` without colour, to stand for black and white print."""
        folder = cache / f"{self.name}-grey-files"
        if not folder.exists():
            shutil.copytree(self.catalog.parent, folder, copy_function=_copy_in_grey)
        return DataSet(f"{self.name}-grey", folder / self.catalog.name)


def _copy_in_grey(source: str, target: str) -> None:
    if source.endswith(".jpg"):
        Image.open(source).convert("L").save(target, quality=95)
    else:
        shutil.copyfile(source, target)


SETS = {
    name: DataSet(name, ROOT / catalog)
    for name, catalog in {
        "covers": "covers/catalog.csv",
        "grocery": "grocery/catalog.csv",
        "packshots": "grocery/packshots.csv",
        "marketplace": "marketplace/catalog.csv",
    }.items()
}
