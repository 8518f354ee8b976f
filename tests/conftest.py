import os

import pytest
from hypothesis import settings

from snapfind.data_folder import DataFolder
from snapfind.demo.shop import draw_shop, stock_shop
from snapfind.embedding.model import shared_model
from snapfind.recognition.warm_up import warm_up
from snapfind.speech.transcriber import shared_transcriber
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


@pytest.fixture(scope="session")
def model():
    shared = shared_model(Settings().model)
    shared.fetch()
    return shared


@pytest.fixture(scope="session")
def transcriber():
    shared = shared_transcriber(Settings().speech_model)
    shared.fetch()
    return shared


@pytest.fixture
def data(request, tmp_path):
    """An empty folder. It is for phrases only, which is quicker, unless the test takes `model`."""
    with DataFolder(tmp_path / "data", Settings().model) as folder:
        if "model" not in request.fixturenames:
            folder.trainer.retrain(embedded=False)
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
def shop(model, samples, tmp_path_factory):
    """The path of a data folder with the demo's shop. Tests leave its products as they are."""
    with DataFolder(tmp_path_factory.mktemp("shop"), Settings().model) as folder:
        stock_shop(folder, samples)
        folder.trainer.keep_up()
        return folder.path


@pytest.fixture(scope="session")
def server(shop):
    with serving(shop) as running:
        yield running
