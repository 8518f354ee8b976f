"""What an import did, or would do."""

from collections import Counter
from dataclasses import dataclass, field

from snapfind.catalog.models import ReferenceImage
from snapfind.importing.listings import Failure

COUNTED = {
    "products": ("created", "updated", "unchanged", "retired"),
    "images": ("added", "unchanged", "removed"),
    **dict.fromkeys(("offers", "stores", "reviews"), ("created", "updated", "unchanged")),
}


@dataclass
class Summary:
    failures: list[Failure] = field(default_factory=list)
    # Each new image, with where it was listed.
    added: list[tuple[str, ReferenceImage]] = field(default_factory=list, compare=False)
    # Of a dry run: each change, as what it is to and what would happen.
    plan: list[tuple[str, str]] = field(default_factory=list)
    dry_run: bool = False
    _tally: Counter[str] = field(default_factory=Counter)

    def count(self, noun: str, outcome: str, name: str = "") -> None:
        self._tally[f"{noun}s_{outcome}"] += 1
        if self.dry_run and outcome != "unchanged":
            self.plan.append((f"{noun} {name}", f"would be {outcome}"))

    @property
    def counts(self) -> dict[str, int]:
        names = (f"{nouns}_{outcome}" for nouns in COUNTED for outcome in COUNTED[nouns])
        return {name: self._tally[name] for name in names} | {"failed": len(self.failures)}
