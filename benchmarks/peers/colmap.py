"""COLMAP's vocabulary-tree retriever with spatial verification, from Debian's `colmap`."""

import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

WORDS, VERIFIED = 32_768, 10
TRAINED_ON = 400  # images at most; they have over ten descriptors for each word


def indexed(images: Sequence[Path], folder: Path) -> Path:
    """A `folder` with the features of the catalog's images, and an index of them."""
    if not (folder / "index.bin").exists():
        shutil.rmtree(folder, ignore_errors=True)
        _extract(images, folder, "r")
        _run(
            folder,
            "vocab_tree_builder",
            vocab_tree_path="tree.bin",
            num_visual_words=WORDS,
            max_num_images=min(TRAINED_ON, len(images)),
        )
        (folder / "one.txt").write_text("r0.jpg\n")
        first = {"query_image_list_path": "one.txt", "output_index_path": "index.bin"}
        _run(folder, "vocab_tree_retriever", vocab_tree_path="tree.bin", **first)
    return folder


def retrieve(catalog: Path, photos: Sequence[Path]) -> tuple[list[int], list[float]]:
    """For each photo, the first image's number and the seconds, without loading the index.

    COLMAP extracts in a batch, on every core, so a photo is charged its share of that time.
    """
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        shutil.copy(catalog / "features.db", folder)
        share = _extract(photos, folder, "q") / len(photos)
        (folder / "queries.txt").write_text("".join(f"q{n}.jpg\n" for n in range(len(photos))))
        (folder / "catalog.txt").write_text("\n".join(p.name for p in catalog.glob("images/*")))
        told = _run(
            folder,
            "vocab_tree_retriever",
            vocab_tree_path=catalog.absolute() / "index.bin",
            database_image_list_path="catalog.txt",
            query_image_list_path="queries.txt",
            num_images=VERIFIED,
            num_images_after_verification=VERIFIED,
        )
    found = re.findall(
        r"Querying for image q\d+\.jpg .* in ([\d.]+)s\n(?:.*image_name=r(\d+))?", told
    )
    return [int(row or -1) for _, row in found], [share + float(spent) for spent, _ in found]


def _extract(images: Sequence[Path], folder: Path, letter: str) -> float:
    (folder / "images").mkdir(parents=True)
    for number, image in enumerate(images):
        shutil.copyfile(image, folder / f"images/{letter}{number}.jpg")
    start = time.perf_counter()
    _run(folder, "feature_extractor", image_path="images", **{"SiftExtraction.use_gpu": 0})
    return time.perf_counter() - start


def _run(folder: Path, command: str, **options: object) -> str:
    given = (f"--{name}={value}" for name, value in options.items())
    line = ["colmap", command, "--database_path=features.db", *given]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=True).stdout
