"""Settings from SNAPFIND_* variables."""

from pathlib import Path

from pydantic import PositiveFloat, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from snapfind.parallel import CORES


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SNAPFIND_", env_ignore_empty=True)

    # HOST:PORT of a service that runs apart from the gateway. Unset, the gateway runs it itself.
    features_address: str | None = None
    quantizer_address: str | None = None
    index_address: str | None = None
    verifier_address: str | None = None
    speech_address: str | None = None
    exemplars_address: str | None = None
    text_address: str | None = None

    # A folder with each model's files. Unset, they are downloaded to the Hugging Face cache.
    model: Path | None = None
    speech_model: Path | None = None

    web_samples: Path | None = None  # JPEG files that the web app offers to tap; they are public

    workers: PositiveInt = 2 * CORES + 2  # calls in progress at once, for each of gRPC and HTTP
    deadline_seconds: PositiveFloat = 30  # the longest a call may take
