# /// script
# dependencies = ["numpy", "pillow", "torch", "torchvision", "transformers"]
# ///
"""SigLIP 2 in its reference implementation, in an environment of its own. See reference_model."""

import importlib
import pickle
import sys
import time
from pathlib import Path
from typing import Any


def main(exchange: Path) -> None:
    """Replace the inputs in `exchange` with their embeddings, and the seconds that each took."""
    repository, revision, photos, texts = pickle.loads(exchange.read_bytes())
    transformers = importlib.import_module("transformers")
    importlib.import_module("torch").set_grad_enabled(False)
    model = transformers.AutoModel.from_pretrained(repository, revision=revision)
    prepare = transformers.AutoProcessor.from_pretrained(repository, revision=revision)

    def embed(tower: Any, **given: Any) -> tuple[list[float], float]:
        start = time.perf_counter()
        pooled = tower(**prepare(**given, return_tensors="pt")).pooler_output[0]
        return pooled.tolist(), time.perf_counter() - start

    images = [embed(model.vision_model, images=photo) for photo in photos]
    names = [embed(model.text_model, text=t, padding="max_length", max_length=64) for t in texts]
    exchange.write_bytes(pickle.dumps((images, names)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
