"""A partition on disk: a manifest, and a folder of memory-mapped arrays for each segment."""

import dataclasses
import json
import logging
import shutil
import zlib
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np

from snapfind.index.partition import Partition
from snapfind.index.segment import Entry, LiveSegment, P, Segment
from snapfind.storage.record import Record

FORMAT = 1
_MANIFEST = "manifest.json"
_log = logging.getLogger(__name__)


def load_snapshot(
    folder: Path, known: Partition[P], record: Record, kinds: type[P]
) -> Partition[P]:
    """The stored partition if it is ahead of `known`, whose segments are reused; else `known`.

    A snapshot that is damaged or of another format is ignored: replaying the log replaces it.
    """
    if not (folder / _MANIFEST).exists():
        return known
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != FORMAT or manifest["applied"] <= known.applied:
            return known
        if manifest["stamp"] != record.stamp(manifest["applied"]):
            raise ValueError("it followed another record")
        loaded = {part.segment.name: part.segment for part in known.segments}
        segments = (
            LiveSegment(loaded.get(name) or _load_segment(folder / name, kinds), frozenset(gone))
            for name, gone in manifest["segments"]
        )
        return Partition(manifest["applied"], tuple(segments))
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        _log.warning("the index in %s cannot be used (%s); rebuilding it", folder, error)
        return known


def save_snapshot(folder: Path, partition: Partition[P], record: Record) -> Partition[P]:
    """Store `partition`, and return it with its new segments mapped from the disk."""
    segments = []
    for part in partition.segments:
        place = folder / part.segment.name
        is_new = not (place / _MANIFEST).exists()
        if is_new:
            _save_segment(place, part.segment)
        segments.append(
            LiveSegment(_load_segment(place, type(part.segment.postings)), part.gone)
            if is_new
            else part
        )
    names = {part.segment.name: sorted(part.gone) for part in segments}
    _write(
        folder,
        {
            "format": FORMAT,
            "applied": partition.applied,
            "stamp": record.stamp(partition.applied),
            "segments": list(names.items()),
        },
    )
    for child in folder.iterdir():
        if child.is_dir() and child.name not in names:
            shutil.rmtree(child, ignore_errors=True)
    return Partition(partition.applied, tuple(segments))


def _save_segment(folder: Path, segment: Segment[P]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    checksums = {}
    for kind, postings in vars(segment.postings).items():
        for name, array in vars(postings).items():
            path = folder / f"{kind}.{name}.npy"
            np.save(path, array)
            checksums[path.name] = zlib.crc32(array.data)
    entries = [(e.key, sorted(e.tags), e.references, e.name) for e in segment.entries]
    _write(folder, {"checksums": checksums, "entries": entries})


def _load_segment(folder: Path, kinds: type[P]) -> Segment[P]:
    manifest = json.loads((folder / _MANIFEST).read_bytes())

    def mapped(name: str) -> Any:
        # Copy-on-write, not read-only: Numba would compile each kernel again for read-only arrays.
        array = np.asarray(np.load(folder / name, mmap_mode="c"))
        # Kernels do not check bounds, so a damaged array must never reach one.
        if zlib.crc32(array.data) != manifest["checksums"][name]:
            raise ValueError(f"{name} fails its checksum")
        return array

    postings = {
        kind: cls(*(mapped(f"{kind}.{field.name}.npy") for field in dataclasses.fields(cls)))
        for kind, cls in get_type_hints(kinds).items()
    }
    entries = tuple(
        Entry(key, frozenset(tags), tuple(held), name)
        for key, tags, held, name in manifest["entries"]
    )
    return Segment(entries, kinds(**postings), folder.name)


def _write(folder: Path, manifest: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{_MANIFEST}.new"
    draft.write_text(json.dumps(manifest))
    draft.replace(folder / _MANIFEST)
