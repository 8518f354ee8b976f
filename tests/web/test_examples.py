"""Runs the examples of docs/clients.md on the demo, and compares what they print with the page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.web.pages import SENTENCE

pytestmark = pytest.mark.xdist_group("web")
ROOT = Path(__file__).parents[2]
EXAMPLES = re.findall(
    r"^```(python|sh)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?",
    (ROOT / "docs/clients.md").read_text(encoding="utf-8"),
    re.DOTALL | re.MULTILINE,
)


@pytest.mark.parametrize(
    ("language", "code", "printed"),
    EXAMPLES,
    ids=[f"{number}-{code.split()[0]}" for number, (_, code, _) in enumerate(EXAMPLES)],
)
def test_an_example_prints_what_the_page_says(site, tmp_path, language, code, printed):
    for program in re.findall(r"\b(grpcurl|protoc|curl) ", code):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    shutil.copy(site.samples / "photos/brimvale-dark-roast.jpg", tmp_path / "photo.jpg")
    shutil.copy(site.samples / "packs/brimvale-dark-roast.jpg", tmp_path / "front.jpg")
    shutil.copy(SENTENCE, tmp_path / "request.ogg")
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    code = code.replace("http://127.0.0.1:8080", site.url).replace("127.0.0.1:8081", site.grpc)
    runner = [sys.executable] if language == "python" else ["bash", "-euo", "pipefail"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {"SNAPFIND_KEY": site.query, "PATH": path, "no_proxy": "127.0.0.1"}
    done = subprocess.run(
        [*runner, "-c", code],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert printed, "every example shows its output"
    shown = ".*".join(re.escape("".join(part.split())) for part in printed.split("..."))
    assert re.fullmatch(shown, "".join(done.stdout.split())), done.stdout
