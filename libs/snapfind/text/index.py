"""Stemmed tf-idf over photos' titles, tags, descriptions and places, in a database of its own."""

import logging
import math
import re
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import Stemmer

from snapfind.arrays import F32, F64, I64
from snapfind.index.follower import CHANGES_PER_STEP
from snapfind.language.lexicon import look_up
from snapfind.language.spelling import folded
from snapfind.library.photos import Photos

FORMAT = 1
MOST_PHOTOS = 20_000  # that a word brings to a search: those where it weighs most
MODIFIER_SHARE = 0.3  # of a keyword, for all its words but the last
OTHER_FORM = 0.6  # what "men" is worth to someone who asked for a man, or the other way round
_FORM_SHARES = np.array([[1], [OTHER_FORM], [OTHER_FORM]])
_UNTELLING = frozenset({"a", "an", "and", "at", "in", "of", "on", "the", "with"})
_TABLES = """
    CREATE TABLE IF NOT EXISTS state (applied, stamp, photos);
    CREATE TABLE IF NOT EXISTS postings (
        stem, weight, reference, photo_id, PRIMARY KEY (stem, weight DESC, reference)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_photo ON postings (photo_id);
"""
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mentions:
    """The photos whose text has a word of any keyword, in the order of their references."""

    references: I64  # (n,)
    scores: F64  # (n,) the cosine of tf-idf vectors, up to the query's length
    shares: F32  # (n, keywords) how much of each keyword is there; 0 without its last word

    def shares_of(self, references: I64) -> F32:
        rows = np.searchsorted(self.references, references)
        padded = np.vstack([self.shares, np.zeros((1, self.shares.shape[1]), np.float32)])
        found = np.append(self.references, -1)[rows] == references
        return np.asarray(padded[rows] * found[:, None], np.float32)

    def best(self, most: int) -> list[int]:
        """Those with most of the keywords first, then by score."""
        order = np.lexsort((-self.scores, -self.shares.sum(axis=1)))
        return list(self.references[order[:most]].tolist())


def stems(text: str) -> list[str]:
    """Without case and accents."""
    return list(Stemmer.Stemmer("english").stemWords(_words(text)))


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", folded(text)) if word not in _UNTELLING]


def _forms(word: str) -> tuple[str, ...]:
    """Its stem, then what else may stand for it. A stemmer leaves "men" and "geese" alone, so those
    are also filed under their singular, marked."""
    own, singular = (stems(form) or [""] for form in (word, look_up(word).singular))
    return own[0], f"~{own[0]}", singular[0]


class TextIndex:
    """It follows the change log, like the other indexes, and is built again if it is damaged."""

    def __init__(self, photos: Photos, folder: Path) -> None:
        self._photos, self._path = photos, folder / f"text-{FORMAT}.db"
        self._turn = threading.Lock()
        self._database: sqlite3.Connection | None = None
        self._applied = -1

    def search(
        self, keywords: Sequence[str], change: int, patience: float = math.inf
    ) -> tuple[Mentions, int]:
        """The photos that mention the keywords, and the last change that they reflect."""
        with self._turn:
            try:
                return self._search(keywords, change, patience)
            except sqlite3.DatabaseError as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                _log.warning("the text index cannot be used (%s); rebuilding it", error)
                self.close()
                self._path.unlink()
                return self._search(keywords, change, patience)

    def size(self) -> int:
        """In bytes, on the disk."""
        return self._path.stat().st_size if self._path.exists() else 0

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database, self._applied = None, -1

    def _search(
        self, keywords: Sequence[str], change: int, patience: float
    ) -> tuple[Mentions, int]:
        deadline = time.monotonic() + patience
        if not self._database:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(
                self._path, 60, isolation_level=None, check_same_thread=False
            )
            self._database.executescript(_TABLES)
        database = self._database
        while self._applied < change and self._step(database) and time.monotonic() < deadline:
            pass
        (photos,) = database.execute("SELECT photos FROM state").fetchone() or (0,)
        split = [[_forms(word) for word in _words(keyword)] for keyword in keywords]
        lists = {
            stem: _postings(database, stem) for words in split for forms in words for stem in forms
        }
        references = np.unique(
            np.concatenate([np.empty(0, np.int64), *(r for r, _ in lists.values())])
        )
        scores, shares = (
            np.zeros(len(references)),
            np.zeros((len(references), len(split)), np.float32),
        )
        for column, words in enumerate(split):
            found = np.array([[np.isin(references, lists[s][0]) for s in forms] for forms in words])
            has = list((found * _FORM_SHARES).max(axis=1)) if words else []
            if has:
                modifiers = np.mean(has[:-1], axis=0) if has[1:] else 1
                shares[:, column] = has[-1] * (1 - MODIFIER_SHARE * (1 - modifiers))
        for holders, weights in lists.values():
            idf = math.log((photos + 1) / (len(holders) + 0.5))
            scores[np.searchsorted(references, holders)] += idf * weights
        return Mentions(references, scores, shares), self._applied

    def _step(self, database: sqlite3.Connection) -> bool:
        """Apply some more of the log; False if there was none."""
        record = self._photos.record
        with database:
            database.execute("BEGIN IMMEDIATE")
            applied, stamp, count = database.execute("SELECT * FROM state").fetchone() or (
                0,
                None,
                0,
            )
            if stamp != record.stamp(applied):  # it followed another record
                database.execute("DELETE FROM postings")
                applied = count = 0
            reached, photos = self._photos.changes_after(applied, CHANGES_PER_STEP)
            for name, photo in photos.items():
                count -= (
                    database.execute("DELETE FROM postings WHERE photo_id = ?", (name,)).rowcount
                    > 0
                )
                if photo and (weights := _weights(photo.text)):
                    rows = [
                        (stem, weight, photo.reference, name) for stem, weight in weights.items()
                    ]
                    database.executemany("INSERT INTO postings VALUES (?, ?, ?, ?)", rows)
                    count += 1
            database.execute("DELETE FROM state")
            database.execute(
                "INSERT INTO state VALUES (?, ?, ?)", (reached, record.stamp(reached), count)
            )
        self._applied = reached
        return bool(reached > applied)


def _weights(text: str) -> dict[str, float]:
    """Logarithmic term frequencies, of length 1. The idf is the query's, so that it stays fresh."""
    plurals = " ".join(look_up(word).singular for word in _words(text))
    counts = Counter([*stems(text), *(f"~{stem}" for stem in stems(plurals))])
    weights = {stem: 1 + math.log(count) for stem, count in counts.items()}
    length = math.hypot(*weights.values())
    return {stem: weight / length for stem, weight in weights.items()}


def _postings(database: sqlite3.Connection, stem: str) -> tuple[I64, F64]:
    rows = database.execute(
        "SELECT reference, weight FROM postings WHERE stem = ? ORDER BY weight DESC LIMIT ?",
        (stem, MOST_PHOTOS),
    )
    table = np.fromiter(rows, [("reference", np.int64), ("weight", np.float64)])
    return table["reference"], table["weight"]
