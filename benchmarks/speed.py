"""Import and look-up against SIFT alone, and one query through every interface."""

import functools
import io
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import grpc
import httpx
import typer
from PIL import Image
from tabulate import tabulate

from benchmarks.datasets import SETS
from snapfind.data_folder import DataFolder
from snapfind.features.extraction import QUERY, REFERENCE
from snapfind.features.sift import sift
from snapfind.imaging.decoding import decode
from snapfind.importing.sources import read_source
from snapfind.parallel import parallel_map
from snapfind.recognition.method import Method
from snapfind.recognition.warm_up import warm_up
from snapfind_services.assembly import open_gateway
from snapfind_services.generated.v1.recognition_pb2 import RecognizeRequest
from snapfind_services.generated.v1.recognition_pb2_grpc import RecognitionServiceStub
from snapfind_services.runtime.allocator import keep_freed_memory
from snapfind_services.runtime.wire import method_number
from snapfind_services.settings import Settings

COMMAND = str(Path(sys.executable).with_name("snapfind"))
GROCERY = SETS["grocery"]
app = typer.Typer()


@app.callback()
def _prepare() -> None:
    keep_freed_memory()
    warm_up()


@app.command()
def against_sift() -> None:
    """Import grocery with --method phrases, then quantize and look up its queries."""
    paths = [
        path
        for listing in read_source(GROCERY.catalog).listings.values()
        for path in listing.images
    ]
    pictures = [decode(path.read_bytes()).pixels for path in paths]
    alone = _seconds(
        lambda: list(parallel_map(lambda pixels: sift(pixels, REFERENCE.keypoints), pictures))
    )
    with tempfile.TemporaryDirectory() as folder:
        whole = _seconds(
            lambda: _run("import", "--method", "phrases", "--data", folder, str(GROCERY.catalog))
        )
        print(f"import {whole:.1f} s, SIFT alone on every core {alone:.1f} s: {whole / alone:.2f}x")
        with DataFolder(Path(folder)) as data, open_gateway(data, Settings()) as gateway:
            recognize = RecognitionServiceStub(gateway.channel).Recognize

            def times(image: bytes) -> tuple[float, float]:
                request = RecognizeRequest(
                    image=image, method=method_number(Method.PHRASES), explain=True
                )
                stages, pixels = recognize(request).explanation.milliseconds, decode(image).pixels
                return stages["quantize"] + stages["look_up"], 1000 * _seconds(
                    lambda: sift(pixels, QUERY.keypoints)
                )

            ours, theirs = map(
                median,
                zip(*(times(q.image.read_bytes()) for q in GROCERY.queries[::4]), strict=True),
            )
    print(f"quantize and look up {ours:.1f} ms, SIFT {theirs:.1f} ms: {ours / theirs:.2f}x")


@app.command()
def interfaces(cache: Path, method: Method = Method.AUTO) -> None:
    """Median milliseconds of a query on covers, and of catalog calls. CACHE keeps the import."""
    small = [query.image.read_bytes() for query in SETS["covers"].queries[::8]]
    sizes = {
        "640 px JPEG": small,
        "12 MP JPEG": [_enlarged(image, "JPEG") for image in small[:9]],
        "12 MP HEIC": [_enlarged(image, "HEIF") for image in small[:1]] * 3,
    }
    with SETS["covers"].imported(cache) as data, open_gateway(data, Settings()) as gateway:
        line = [COMMAND, "serve", "--json", "--port", "0", "--data", str(data.path)]
        with subprocess.Popen(line, stdout=subprocess.PIPE) as server:
            try:
                at = json.loads(next(iter(server.stdout or ())))
                http = httpx.Client(base_url=at["http"], timeout=60, trust_env=False)
                channels = (gateway.channel, grpc.insecure_channel(at["grpc"]))
                rows = [
                    [name, *_query_times(images, method, channels, http, data.path)]
                    for name, images in sizes.items()
                ]
                print(
                    tabulate(
                        rows,
                        ["photo", "in process", "gRPC", "HTTP", "CLI, with start-up"],
                        "github",
                        ".0f",
                    )
                )
                _print_catalog_times(http, small[:15], method)
            finally:
                server.terminate()


def _query_times(
    images: list[bytes],
    method: Method,
    channels: tuple[grpc.Channel, ...],
    http: httpx.Client,
    data: Path,
) -> list[float]:
    def each_way(image: bytes) -> list[float]:
        request = RecognizeRequest(image=image, method=method_number(method))
        calls = [
            functools.partial(RecognitionServiceStub(channel).Recognize, request)
            for channel in channels
        ]
        return [
            *map(_seconds, calls),
            _seconds(lambda: _post(http, f"/v1/recognize?method={method}", image)),
        ]

    for image in images:  # fills the caches of both processes
        each_way(image)
    times = [median(way) for way in zip(*map(each_way, images), strict=True)]
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(images[0])
        times.append(
            _seconds(lambda: _run("recognize", "--method", method, "--data", str(data), file.name))
        )
    return [1000 * seconds for seconds in times]


def _print_catalog_times(http: httpx.Client, images: list[bytes], method: Method) -> None:
    def round_of(image: bytes) -> dict[str, float]:
        steps: dict[str, Callable[[], httpx.Response]] = {
            "create a product": lambda: http.post(
                "/v1/products", json={"product_id": "new", "name": "New"}
            ),
            "add its image": lambda: _post(http, "/v1/products/new/images", image),
            "the next query": lambda: _post(http, f"/v1/recognize?method={method}", image),
            "list 100": lambda: http.get("/v1/products"),
            "delete it": lambda: http.delete("/v1/products/new"),
        }
        return {name: 1000 * _seconds(step) for name, step in steps.items()}

    rounds = [round_of(image) for image in images]
    print(
        tabulate(
            [{name: median(r[name] for r in rounds) for name in rounds[0]}], "keys", "github", ".0f"
        )
    )


def _post(http: httpx.Client, path: str, image: bytes) -> httpx.Response:
    return http.post(path, files={"image": image}).raise_for_status()


def _enlarged(image: bytes, kind: str) -> bytes:
    file = io.BytesIO()
    # In tiles, as phones write it.
    tiles = {"tile_size": 512, "enc_params": {"preset": "ultrafast"}} if kind == "HEIF" else {}
    Image.open(io.BytesIO(image)).resize((4032, 3024)).save(
        file, kind, quality=70 if tiles else 92, **tiles
    )
    return file.getvalue()


def _run(*arguments: str) -> None:
    subprocess.run([COMMAND, *arguments], check=True, capture_output=True)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    app()
