from contextlib import ExitStack

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from snapfind.data_folder import DataFolder
from snapfind_services.generated.v1 import catalog_pb2 as api
from snapfind_services.generated.v1.catalog_pb2_grpc import CatalogServiceStub
from snapfind_services.generated.v1.recognition_pb2 import RecognizeRequest
from snapfind_services.generated.v1.recognition_pb2_grpc import RecognitionServiceStub
from snapfind_services.settings import Settings
from tests.support.pictures import pack_file, photo_file
from tests.support.processes import ok, recognize, serving, upload


def test_health_and_reflection_are_served(server):
    check = health_pb2_grpc.HealthStub(server.channel).Check
    for service in ("", "snapfind.v1.RecognitionService"):
        assert (
            check(health_pb2.HealthCheckRequest(service=service)).status
            == health_pb2.HealthCheckResponse.SERVING
        )
    reflected = ProtoReflectionDescriptorDatabase(server.channel)
    assert {name for name in reflected.get_services() if name.startswith("snapfind")} == {
        f"snapfind.v1.{name}Service"
        for name in ("Recognition", "Catalog", "Compose", "Photo", "Key")
    }
    assert (
        reflected.FindFileContainingSymbol("snapfind.v1.Product").name
        == "snapfind/v1/resources.proto"
    )


def test_an_update_sets_what_the_mask_names_or_else_what_is_not_empty(server):
    catalog = CatalogServiceStub(server.channel)
    catalog.CreateProduct(
        api.CreateProductRequest(
            product={"product_id": "m", "name": "A", "category": "C", "labels": ["x"]}
        )
    )

    def update(*paths, **fields):
        request = api.UpdateProductRequest(
            product={"product_id": "m", **fields}, update_mask={"paths": paths}
        )
        product = catalog.UpdateProduct(request).product
        return product.name, product.category, list(product.labels), product.published

    assert update(name="B", published=False) == ("B", "C", ["x"], False)
    assert update("labels", name="ignored") == ("B", "C", [], False)
    with pytest.raises(grpc.RpcError, match="colour: cannot be updated"):
        update("colour")
    catalog.DeleteProduct(api.DeleteProductRequest(product_id="m"))
    with pytest.raises(grpc.RpcError) as failure:
        catalog.GetProduct(api.GetProductRequest(product_id="m"))
    assert failure.value.code() == grpc.StatusCode.NOT_FOUND


def test_a_photo_larger_than_grpcs_default_limit_passes(server, samples):
    padded = (samples / "photos/brimvale-dark-roast.jpg").read_bytes() + bytes(15 << 20)
    answer = RecognitionServiceStub(server.channel).Recognize(RecognizeRequest(image=padded))
    assert answer.match == recognize(server.http, padded)["match"] == "brimvale-dark-roast"


def test_separate_services_over_real_channels_answer_as_one_process_does(shop, server, samples):
    photos = [path.read_bytes() for path in sorted((samples / "photos").iterdir())[::3]]
    with ExitStack() as stack:
        names = ("features", "quantizer", "index", "verifier", "speech", "exemplars", "text")
        services = {name: stack.enter_context(serving(shop, name)) for name in names}
        env = {
            f"SNAPFIND_{name.upper()}_ADDRESS": s.addresses["grpc"] for name, s in services.items()
        }
        gateway = stack.enter_context(serving(shop, "gateway", env=env))
        for photo in photos:
            assert recognize(gateway.http, photo) == recognize(server.http, photo)

        ok(gateway.http.post("/v1/photos", files={"image": photos[0]}, data={"photo.title": "box"}))
        elements = ok(gateway.http.post("/v1/listen", json={"text": "a box"}))["elements"]
        # A new generation, or new cut-outs, must not arrive between the two answers.
        with DataFolder(shop, Settings().model) as data:
            data.library.keep_up()
            data.gallery.make("box")
        for method in ("auto", "jigsaw"):
            asked = {"elements": elements, "method": method}
            here, there = (ok(s.http.post("/v1/collage", json=asked)) for s in (gateway, server))
            assert (here, len(here["photos"])) == (there, 1)
        ok(gateway.http.delete(f"/v1/photos/{here['photos'][0]['photo_id']}"))

        upload(gateway.http, "remote", pack_file(40))
        assert recognize(gateway.http, photo_file(40))["match"] == "remote"
        gateway.http.delete("/v1/products/remote")

        services["verifier"].process.terminate()
        assert services["verifier"].process.wait() == 0
        down = gateway.http.post("/v1/recognize", files={"image": photos[0]})
        assert (down.status_code, down.json()["code"]) == (503, "UNAVAILABLE")
