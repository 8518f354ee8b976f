"""The calls that the pages brought with them: cards and pictures for shoppers."""

import io

import pytest
from PIL import Image

from tests.support.pictures import pack_file, photo_file
from tests.support.processes import ok, upload

pytestmark = pytest.mark.xdist_group("web")


def test_a_shopper_gets_no_sign_of_a_draft(site):
    shopper = {"authorization": f"Bearer {site.query}"}

    def answers():
        card = site.http.post("/v1/products/secret/card", headers=shopper)
        return card, site.http.get("/v1/products/secret/picture?side=100", headers=shopper)

    unknown = [answer.json() for answer in answers()]
    upload(site.http, "secret", pack_file(140), published=False)
    assert [answer.json() for answer in answers()] == unknown
    ok(site.http.patch("/v1/products/secret", json={"published": True}))
    card, picture = answers()
    assert ok(card)["product"]["name"] == "secret"
    assert Image.open(io.BytesIO(picture.content)).size == (70, 100)
    ok(site.http.delete("/v1/products/secret"))


def test_a_shoppers_confirmed_photo_is_never_the_picture(site):
    ok(site.http.post("/v1/products", json={"product_id": "snapped", "name": "Snapped"}))
    ok(site.http.post("/v1/products/snapped/confirm", files={"image": photo_file(141)}))
    assert site.http.get("/v1/products/snapped/picture").status_code == 404
    ok(site.http.delete("/v1/products/snapped"))
