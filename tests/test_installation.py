"""The project as a user installs it: outside the checkout, with only what it declares."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*line, cwd=ROOT):
    return subprocess.run(line, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_snapfind_runs_the_demo(tmp_path, source):
    if source == "wheel":
        run("uv", "build", "--quiet", "--out-dir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    run("uv", "venv", "--quiet", "venv", cwd=tmp_path)
    run("uv", "pip", "install", "--quiet", "--python", "venv", package, cwd=tmp_path)
    lines = run(
        tmp_path / "venv/bin/snapfind",
        "demo",
        "--no-serve",
        "--json",
        "--data",
        "data",
        cwd=tmp_path,
    )
    assert json.loads(lines.splitlines()[0])["match"] == "morrowleaf-green-tea"
    pages = "from snapfind_services.gateway.http import app; print(app.openapi()['openapi'])"
    assert run(tmp_path / "venv/bin/python", "-c", pages, cwd=tmp_path) == "3.1.0\n"
