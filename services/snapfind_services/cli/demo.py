"""snapfind demo."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from snapfind_services.cli import serve as serving
from snapfind_services.cli.catalog import ImportMethod
from snapfind_services.cli.console import Output, say
from snapfind_services.cli.options import DEFAULT_DATA, DEFAULT_PORT, LOOPBACK, GrpcPort, Json, Port

DEMO_DATA = DEFAULT_DATA.with_name("demo")


def demo(
    data: Annotated[
        Path, typer.Option(metavar="DIR", help="The demo's own data folder.")
    ] = DEMO_DATA,
    method: Annotated[
        ImportMethod, typer.Option(case_sensitive=False, help="phrases needs no download.")
    ] = ImportMethod.AUTO,
    serve: Annotated[bool, typer.Option(help="Go on to serve the API.")] = True,
    port: Port = DEFAULT_PORT,
    grpc_port: GrpcPort = None,
    as_json: Json = False,
) -> None:
    """Draw a made-up shop and photo library, search both, and serve the API."""
    from snapfind.collage.method import CollageMethod
    from snapfind.demo.scenes import draw_library
    from snapfind.demo.shop import SHOPPER, draw_shop, require_demo_folder, stock_shop
    from snapfind_services.assembly import open_gateway
    from snapfind_services.cli.answers import print_answers
    from snapfind_services.cli.compose import print_collages
    from snapfind_services.cli.photos import run_photo_import
    from snapfind_services.cli.workspace import open_folder
    from snapfind_services.generated.v1.recognition_pb2 import RecognizeRequest
    from snapfind_services.generated.v1.resources_pb2 import Position
    from snapfind_services.settings import Settings

    output = Output(as_json)
    with open_folder(data, create=True) as folder:
        require_demo_folder(folder)
        auto = method is ImportMethod.AUTO
        if auto:
            folder.model.fetch()
        if auto != folder.record.pin().embedded:
            folder.trainer.retrain(embedded=auto)
        say(f"Drawing a synthetic shop in {data}")
        photos = [str(photo) for photo in draw_shop(data / "samples")]
        stock_shop(folder, data / "samples")
        folder.trainer.keep_up()
        shopper = Position(latitude=SHOPPER[0], longitude=SHOPPER[1])
        print_answers(folder, RecognizeRequest(position=shopper), photos, output)
        if auto:
            say("Drawing a synthetic photo library, and searching it by a collage")
            draw_library(data / "samples")
            run_photo_import(folder, data / "samples/photos.csv", output)
            with open_gateway(folder, Settings()) as gateway:
                print_collages(
                    gateway.channel, data / "samples/collages.jsonl", CollageMethod.AUTO, 3, output
                )
    output.finish()
    if serve:
        upload = shlex.quote(f"image=@{photos[0]}")
        say(f"\nTry: curl -F {upload} http://{LOOPBACK}:{port or 'PORT'}/v1/recognize")
        with open_folder(data) as folder:
            serving.run(serving.Service.GATEWAY, folder, LOOPBACK, port, grpc_port, as_json=as_json)
