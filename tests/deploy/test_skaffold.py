"""skaffold.yaml. No package ships Skaffold's schema, so SKAFFOLD_SCHEMA names a copy of it."""

import json
import os
from pathlib import Path

import jsonschema
import pytest
import yaml

from tests.deploy.manifests import DEPLOY, ROOT

CONFIG = yaml.safe_load((ROOT / "skaffold.yaml").read_text())


def test_skaffold_builds_the_image_that_each_overlay_runs(overlays):
    (artifact,), (production,) = CONFIG["build"]["artifacts"], CONFIG["profiles"]
    assert ROOT / artifact["docker"]["dockerfile"] == DEPLOY / "Dockerfile"
    for name, config, image in (
        ("development", CONFIG, artifact["image"]),
        ("production", production, production["patches"][0]["value"]),
    ):
        assert config["manifests"]["kustomize"]["paths"] == [f"deploy/kubernetes/{name}"]
        assert overlays[name].container("gateway")["image"].split(":")[0] == image


@pytest.mark.skipif("SKAFFOLD_SCHEMA" not in os.environ, reason="SKAFFOLD_SCHEMA is not set")
def test_it_meets_the_published_schema():
    schema = json.loads(Path(os.environ["SKAFFOLD_SCHEMA"]).read_text())
    jsonschema.validate(CONFIG, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**CONFIG, "deploy": {"kubectel": {}}}, schema)
