"""Accuracy floors on a slice of the public sets; skipped where those are not at hand."""

import pytest

from benchmarks.datasets import ROOT, SETS
from snapfind.recognition.method import Method
from snapfind_services.assembly import open_gateway
from snapfind_services.evaluation import evaluate
from snapfind_services.settings import Settings

pytestmark = pytest.mark.skipif(not ROOT.is_dir(), reason="needs the measurement sets")


@pytest.mark.parametrize(("name", "floor"), [("covers", 96), ("packshots", 80), ("grocery", 82)])
def test_phrases_recognise_print(name, floor, tmp_path):
    queries = [query for query in SETS[name].queries if query.group != "produce"][::2]
    with SETS[name].imported(tmp_path) as data, open_gateway(data, Settings()) as gateway:
        results = evaluate(gateway, queries, Method.PHRASES, lambda: None, sweep=False).results
    assert results["accuracy"] >= floor
    assert results["match_precision"] >= 95
    assert results["index"]["phrase_bytes"] <= 4096 * results["index"]["references"]
