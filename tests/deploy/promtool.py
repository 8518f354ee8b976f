"""promtool, which conda-forge's Prometheus lacks: the machine's own, or else Debian's."""

import shutil

import platformdirs
import pytest
from filelock import FileLock

from tests.deploy.manifests import output, run


def find_promtool():
    if found := shutil.which("promtool"):
        return found
    if not shutil.which("apt-get"):
        pytest.skip("promtool is not on the PATH")
    folder = platformdirs.user_cache_path("snapfind", ensure_exists=True) / "promtool"
    program = folder / "promtool"
    with FileLock(folder.with_suffix(".lock")):
        if not program.exists():
            shutil.rmtree(folder, ignore_errors=True)
            _unpack(folder / "work").rename(program)
            shutil.rmtree(folder / "work")
    return program


def _unpack(work):
    """With package lists of its own, so that it needs no root and installs nothing."""
    (work / "lists" / "partial").mkdir(parents=True)
    apt = ("apt-get", "-qq", f"-oDir::State::Lists={work / 'lists'}", f"-oDir::Cache={work}")
    run(*apt, "update")  # some other source of the machine's may fail, at no cost to us
    # Debian 12 ships it with the server; other releases may give it a package of its own.
    if run(*apt, "download", "promtool", cwd=work).returncode:
        output(*apt, "download", "prometheus", cwd=work)
    output("dpkg-deb", "--extract", next(work.glob("*.deb")), work)
    return work / "usr" / "bin" / "promtool"
