# /// script
# dependencies = [
#     "faiss-cpu", "numpy", "onnx", "onnxruntime", "pillow", "torch", "torchvision", "transformers"
# ]
# ///
"""Plain SigLIP 2 search, in an environment of its own. It answers a JSON line with a JSON line.

`usual` runs the model in transformers; `tuned` runs it on ONNX Runtime in fp32.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

CORES = len(os.sched_getaffinity(0))
SIDE = 224


def usual(repository: str) -> Callable[[str], Any]:
    torch, transformers = import_module("torch"), import_module("transformers")
    tower = transformers.SiglipVisionModel.from_pretrained(repository)
    prepare = transformers.AutoImageProcessor.from_pretrained(repository)

    def embed(path: str) -> Any:
        image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        with torch.inference_mode():
            return tower(**prepare(images=image, return_tensors="pt")).pooler_output.numpy()

    return embed


def tuned(graph: Path, threads: int) -> Callable[[str], Any]:
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = threads
    session = runtime.InferenceSession(graph, options)

    def embed(path: str) -> Any:
        image = Image.open(path)
        image.draft("RGB", (SIDE, SIDE))
        upright = ImageOps.exif_transpose(image).convert("RGB")
        pixels = np.asarray(upright.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)
        return session.run(["pooled"], {"pixels": pixels.transpose(2, 0, 1)[None] / 127.5 - 1})[0]

    return embed


def export(repository: str, graph: Path) -> None:
    torch, transformers = import_module("torch"), import_module("transformers")
    tower = transformers.SiglipVisionModel.from_pretrained(repository, attn_implementation="eager")
    names = {"input_names": ["pixels"], "output_names": ["patches", "pooled"]}
    torch.onnx.export(tower, (torch.zeros(1, 3, SIDE, SIDE),), graph, dynamo=False, **names)


def main(way: str, repository: str, graph: Path) -> None:
    """A request has `photos`, and maybe a file to `save` their embeddings in, or to `search`."""
    if way == "export":
        return export(repository, graph)
    faiss, index = import_module("faiss"), None
    faiss.omp_set_num_threads(1)
    # Under load, a run on each core does more than one run on all of them.
    runs = CORES if way == "tuned, loaded" else 1
    embed = usual(repository) if way == "usual" else tuned(graph, CORES // runs)

    def answer(path: str) -> Any:
        vector = embed(path)
        vector /= np.linalg.norm(vector)
        return int(index.search(vector, 10)[1][0, 0]) if index else vector[0]

    with ThreadPoolExecutor(runs) as pool:
        for request in map(json.loads, sys.stdin):
            if "search" in request:
                index = faiss.IndexFlatIP((vectors := np.load(request["search"])).shape[1])
                index.add(vectors)
            start = time.perf_counter()
            found = list(pool.map(answer, request["photos"]))
            seconds = time.perf_counter() - start
            if "save" in request:
                np.save(request["save"], found)
            told = {"seconds": seconds, "rows": found if index else [], "pid": os.getpid()}
            print(json.dumps(told), flush=True)
    return None


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
