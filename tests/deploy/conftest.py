import pytest

from tests.deploy.manifests import Overlay, copy_overlays, fill_in


@pytest.fixture(scope="session")
def overlays(tmp_path_factory):
    folder = copy_overlays(tmp_path_factory.mktemp("overlays"))
    fill_in(folder / "production")
    return {name: Overlay.build(folder / name) for name in ("development", "production")}


@pytest.fixture(params=["development", "production"])
def overlay(request, overlays):
    return overlays[request.param]
