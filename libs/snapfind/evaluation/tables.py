"""An evaluation's results as Markdown tables."""

from collections.abc import Sequence
from typing import Any

from tabulate import tabulate

_RATES = {
    "queries": "queries",
    "accuracy": "first right %",
    "shortlist_recall": "shortlisted %",
    "matched": "given a match %",
    "match_precision": "matches right %",
}


def render_tables(results: dict[str, Any]) -> str:
    """The text for `results`, as `snapfind eval --json` prints them."""
    groups, index, times = (
        [*results["groups"].items(), ("all", results)],
        results["index"],
        results["milliseconds"],
    )
    kilobytes = index["phrase_bytes"] / max(index["references"], 1) / 1024
    parts = [
        f"Method {results['method']}; {index['references']} reference images, "
        f"{index['words']} words, {kilobytes:.1f} KB of phrase index an image.",
        _table(
            ["group", *_RATES.values()],
            [[name, *(row[key] for key in _RATES)] for name, row in groups],
        ),
        _table(["stage", *times], [["median ms", *times.values()]]),
    ]
    if sweep := results["sweep"]:
        lines: dict[str, list[float]] = {}
        for row in sweep:
            shown = {"first right %": row["accuracy"]}
            shown |= {f"{group} %": rates["accuracy"] for group, rates in row["groups"].items()}
            for name, value in (
                shown | {"ms without extraction": row["search_milliseconds"]}
            ).items():
                lines.setdefault(f"{row['method']}, {name}", []).append(value)
        counts = [str(count) for count in dict.fromkeys(row["verified"] for row in sweep)]
        parts.append(
            _table(
                ["references verified", *counts], [[name, *line] for name, line in lines.items()]
            )
        )
    return "\n\n".join(parts)


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    return tabulate(rows, header, tablefmt="github", floatfmt=".1f", missingval="-")
