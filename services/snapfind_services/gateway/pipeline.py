"""A recognition query: extract, quantize, look up, verify, decide; by print, then with looks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sqlalchemy as sa

from snapfind.arrays import F64
from snapfind.catalog.filters import Tags
from snapfind.catalog.scanning import bearers, has_barcodes
from snapfind.catalog.searchable import listed
from snapfind.catalog.wording import words_found
from snapfind.embedding.metric import HALF_EXPERIENCE
from snapfind.features.extraction import Features
from snapfind.index.shortlist import Quota
from snapfind.recognition import fusion, geometry, places
from snapfind.recognition.decision import MATCH_SCORE, Decision
from snapfind.recognition.method import Method
from snapfind.recognition.scanned import Scan, with_barcodes
from snapfind.recognition.stopwatch import Stopwatch
from snapfind.storage.record import Pin, Record
from snapfind.verification.verify import Verification
from snapfind_services.gateway.backends import Calls, Extracted, Quantized
from snapfind_services.generated.v1.recognition_pb2 import Region

# With this share of second pictures, print seldom settles a query, so the network starts at once.
PHOTOGRAPHED = 0.8
WORD_WORTH = 3.0  # log-odds, for each word of a query's text that a product has
ALIKE_WITH_TEXT = 40  # the text may be about a product that the photo ranks low


@dataclass(frozen=True)
class Search:
    method: Method = Method.AUTO
    wanted: Tags = frozenset()
    text: str = ""
    shortlist: int = geometry.SHORTLIST
    verify: bool = True


@dataclass(frozen=True)
class Contest:
    """The outcome of one search, of the whole photo or of a part."""

    decision: Decision
    photo: Features
    verified: Mapping[int, Verification]
    evidence: fusion.Evidence | None
    query: Quantized
    tried: frozenset[int]  # the references that were verified, found or not
    settled: bool  # False if only looks can decide


@dataclass
class Pipeline:
    """One query, on one generation."""

    record: Record
    calls: Calls
    how: Search
    pin: Pin
    watch: Stopwatch
    degraded: bool = False
    _text: bytes = b""

    @classmethod
    def start(cls, record: Record, calls: Calls, how: Search) -> "Pipeline":
        return cls(record, calls, how, record.pin(), Stopwatch())

    def extract(self, image: bytes, region: Region | None = None, name: str = "") -> Extracted:
        auto = self.how.method is Method.AUTO
        looks, scan = auto and self.pin.embedded, auto and has_barcodes(self.record)
        photographed = self.pin.repeats > max(HALF_EXPERIENCE, PHOTOGRAPHED * self.pin.references)
        embed = looks and bool(self.how.text or photographed)
        with self.watch.stage("extract"):
            photo = self.calls.extract(
                image, region, name=name, embed=embed, scan=scan, square=looks and not embed
            )
            if embed and self.how.text:
                self._text = self.calls.embed_text(self.how.text)
        return photo

    def decide(self, photo: Extracted) -> Decision:
        deferred = bool(photo.square) and self.how.method is Method.AUTO
        first = self.contest(photo.features, photo.embedding, may_settle=deferred)
        if deferred and not first.settled:
            photo = self._embedded(photo)
            first = self.contest(photo.features, photo.embedding, earlier=first)
        if self.how.method is not Method.AUTO:
            return first.decision
        decision = self._with_other_products(first, photo)
        if not photo.barcodes:
            return decision
        with self.record.reading() as connection:
            scans = [
                Scan(code.outline, bearers(connection, code.gtin, self.how.wanted))
                for code in photo.barcodes
            ]
        return with_barcodes(decision, scans)

    def contest(
        self,
        features: bytes,
        embedding: bytes = b"",
        others: frozenset[str] = frozenset(),
        *,
        earlier: Contest | None = None,
        may_settle: bool = False,
    ) -> Contest:
        """Which product these features are of, if not of the `others` that the photo shows.

        What an `earlier` contest of the same features worked out is not worked out again.
        """
        how, calls, pin, watch = self.how, self.calls, self.pin, self.watch
        alike = ALIKE_WITH_TEXT if how.text else fusion.ALIKE
        with watch.stage("quantize"):
            query = calls.quantize(pin, b"" if earlier else features, embedding, self._text)
            query = replace(query, words=earlier.query.words) if earlier else query
        with watch.stage("look_up"):
            found, change = calls.look_up(
                pin, how.method, query, Quota(how.wanted, how.shortlist, alike)
            )
            self.degraded |= change < pin.change
        references = [hit.reference for hit in found.hits]
        known, tried = (earlier.verified, earlier.tried) if earlier else ({}, frozenset())
        with watch.stage("verify"):
            new = [r for r in references if r not in tried and how.verify]
            verified = {**known, **calls.verify(pin, how.method, features, query, new)}
        with watch.stage("decide"), self.record.reading() as connection:
            named = listed(connection, references, how.wanted)
            named = {r: entry for r, entry in named.items() if entry.product_id not in others}
            bonus = self._bonus(connection, {entry.product_id for entry in named.values()})
            photo = earlier.photo if earlier else Features.from_bytes(features)
            evidence = decision = None
            if query.codes or may_settle:
                size = None if others else photo.size  # of several, none need be in the middle
                evidence = fusion.weigh(found, verified, named, size, query.grounding)
            if evidence and query.codes:
                decision = fusion.decide(evidence, bonus)
            elif evidence:
                decision = fusion.settled_by_print(evidence, query.grounding)
            settled = decision is not None
            if not decision:
                decision = (
                    Decision()
                    if may_settle
                    else geometry.decide(found.hits, verified, named, bonus)
                )
            return Contest(decision, photo, verified, evidence, query, tried.union(new), settled)

    def _embedded(self, photo: Extracted) -> Extracted:
        if not photo.square:
            return photo
        with self.watch.stage("embed"):
            return replace(photo, embedding=self.calls.embed(photo.square), square=b"")

    def _with_other_products(self, first: Contest, whole: Extracted) -> Decision:
        """Find the places that hold a product, then give each a contest without the others."""
        outline = places.of_product(first.decision)
        if outline is None or not places.promising(first.verified.values(), outline):
            return first.decision
        outlines = list[F64]()
        while outline is not None and len(outlines) < places.MOST_PLACES:
            outlines.append(outline)
            rest = self.contest(places.outside(first.photo, outlines).to_bytes()).decision
            outline = places.of_product(rest) if rest.belief >= MATCH_SCORE else None
        if len(outlines) == 1:
            return first.decision
        main, *elsewhere = (
            places.outside(first.photo, outlines[:i] + outlines[i + 1 :]).to_bytes()
            for i in range(len(outlines))
        )
        found = filter(None, (self.contest(place).decision.match for place in elsewhere))
        others = {match.listed.product_id: match for match in found}
        others.pop(first.decision.candidates[0].listed.product_id, None)  # a second of the same
        decision = self.contest(main, self._embedded(whole).embedding, frozenset(others)).decision
        return replace(decision, others=list(others.values()))

    def _bonus(self, connection: sa.Connection, products: set[str]) -> dict[str, float]:
        found = words_found(connection, products, self.how.text)
        return {product: WORD_WORTH * words for product, words in found.items()}
