"""The real command, in processes of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc
import httpx

COMMAND = str(Path(sys.executable).with_name("snapfind"))


def snapfind(*arguments, status=0, cwd=None, env=None):
    done = subprocess.run(
        [COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        check=False,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@dataclass
class Server:
    process: subprocess.Popen
    addresses: dict
    http: httpx.Client
    channel: grpc.Channel


@contextmanager
def serving(data, *arguments, command="serve", env=None):
    """Run a server on free loopback ports until the block ends."""
    line = [COMMAND, command, *arguments, "--json", "--port", "0", "--data", str(data)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, env=os.environ | (env or {})) as process:
        try:
            addresses = next(at for at in map(json.loads, process.stdout) if "grpc" in at)
            with (
                httpx.Client(
                    base_url=addresses.get("http", ""), timeout=60, trust_env=False
                ) as http,
                grpc.insecure_channel(
                    addresses["grpc"], [("grpc.enable_http_proxy", 0)]
                ) as channel,
            ):
                yield Server(process, addresses, http, channel)
        finally:
            process.terminate()


def ok(response):
    assert response.status_code == 200, response.text
    return response.json()


def upload(http, product_id, image, **fields):
    """Create a product with one reference image."""
    ok(http.post("/v1/products", json={"product_id": product_id, "name": product_id, **fields}))
    return ok(http.post(f"/v1/products/{product_id}/images", files={"image": image}))


def recognize(http, image, **fields):
    return ok(http.post("/v1/recognize", files={"image": ("photo.jpg", image)}, data=fields))
