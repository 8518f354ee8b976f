import os

import pytest
from hypothesis import settings

from snapfind.data_folder import DataFolder
from snapfind.demo.shop import draw_shop, stock_shop
from snapfind.recognition.warm_up import warm_up
from snapfind_services.assembly import open_gateway
from snapfind_services.generated.v1.recognition_pb2 import RecognizeRequest
from snapfind_services.generated.v1.recognition_pb2_grpc import RecognitionServiceStub
from snapfind_services.runtime.allocator import keep_freed_memory
from snapfind_services.settings import Settings
from tests.support.processes import serving

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _ready():
    os.environ.pop("SNAPFIND_DATA", None)
    keep_freed_memory()
    warm_up()


@pytest.fixture
def data(tmp_path):
    with DataFolder(tmp_path / "data") as folder:
        yield folder


@pytest.fixture
def gateway(data):
    with open_gateway(data, Settings()) as opened:
        yield opened


@pytest.fixture
def ask(gateway):
    """Recognise an image in `data`, through the gateway."""
    service = RecognitionServiceStub(gateway.channel)
    return lambda image, **fields: service.Recognize(RecognizeRequest(image=image, **fields))


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The demo's catalog.csv, queries.csv, packs/ and photos/."""
    folder = tmp_path_factory.mktemp("samples")
    draw_shop(folder)
    return folder


@pytest.fixture(scope="session")
def shop(samples, tmp_path_factory):
    """The path of a data folder with the demo's shop. Tests leave its products as they are."""
    with DataFolder(tmp_path_factory.mktemp("shop")) as folder:
        stock_shop(folder, samples)
        folder.trainer.keep_up()
        return folder.path


@pytest.fixture(scope="session")
def server(shop):
    with serving(shop) as running:
        yield running
