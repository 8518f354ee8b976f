"""snapfind serve."""

import logging
from enum import StrEnum
from typing import Annotated

import typer

from snapfind_services.cli.console import Output
from snapfind_services.cli.options import (
    DEFAULT_DATA,
    DEFAULT_PORT,
    LOOPBACK,
    Data,
    GrpcPort,
    Json,
    Port,
)


class Service(StrEnum):
    GATEWAY = "gateway"
    FEATURES = "features"
    QUANTIZER = "quantizer"
    INDEX = "index"
    VERIFIER = "verifier"
    SPEECH = "speech"
    EXEMPLARS = "exemplars"
    TEXT = "text"


def serve(
    service: Annotated[
        Service, typer.Argument(help="The gateway runs the others itself by default.")
    ] = Service.GATEWAY,
    host: Annotated[
        str, typer.Option(help="Where to listen. Beyond loopback, keys are required.")
    ] = LOOPBACK,
    port: Port = DEFAULT_PORT,
    grpc_port: GrpcPort = None,
    data: Data = DEFAULT_DATA,
    as_json: Json = False,
) -> None:
    """Serve the API over gRPC and HTTP."""
    from snapfind_services.cli.workspace import open_data
    from snapfind_services.serving import serve_backend, serve_gateway

    def announce(at: dict[str, str]) -> None:
        http = f"HTTP on {at['http']} (reference: {at['http']}/docs) and " if "http" in at else ""
        Output(as_json).result(at, f"Serving {http}gRPC on {at['grpc']}. Ctrl-C stops.")

    if grpc_port is None:
        grpc_port = port and port + 1
    logging.getLogger("snapfind").setLevel(logging.INFO)
    with open_data(data, create=True) as folder:
        if service is Service.GATEWAY:
            serve_gateway(folder, host, port, grpc_port, announce)
        else:
            serve_backend(folder, service, host, grpc_port, announce)
