"""Where the model's files are: in a folder that the user names, or in the Hugging Face cache."""

from pathlib import Path

from snapfind.errors import ConflictError

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"  # stored embeddings depend on these weights
WEIGHTS, TOKENIZER = FILES = ("model.safetensors", "tokenizer.json")


def locate(name: str, folder: Path | None, *, download: bool = False) -> Path:
    """One of FILES. The network is used only with `download`, and only if the file is missing."""
    if folder:
        if not (folder / name).is_file():
            raise ConflictError(f"the model folder {folder} has no {name}, of {REPOSITORY}")
        return folder / name

    from huggingface_hub import hf_hub_download

    try:
        return Path(
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_files_only=not download)
        )
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        cause = f"cannot be downloaded ({error})" if download else "is not on this machine"
        raise ConflictError(
            f"the model {REPOSITORY} {cause}; get it with `snapfind model`, or name a folder "
            "that has it in SNAPFIND_MODEL"
        ) from error
