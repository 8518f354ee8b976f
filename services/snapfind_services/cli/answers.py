"""Recognising image files, and showing the answers."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import grpc
import numpy as np

from snapfind.data_folder import DataFolder
from snapfind.errors import SnapfindError
from snapfind.imaging.decoding import decode, read_image_file
from snapfind.imaging.encoding import encode_jpeg
from snapfind.parallel import parallel_map
from snapfind.recognition.picture import draw_match
from snapfind_services.assembly import open_gateway
from snapfind_services.cli.console import Output
from snapfind_services.gateway.http.transcoding import to_json
from snapfind_services.generated.v1.recognition_pb2 import Card, RecognizeRequest, RecognizeResponse
from snapfind_services.generated.v1.recognition_pb2_grpc import RecognitionServiceStub
from snapfind_services.runtime.status import status_of
from snapfind_services.settings import Settings

SHOWN = 3  # stores, and candidates when there is no match


def print_answers(
    data: DataFolder,
    options: RecognizeRequest,
    images: Sequence[str],
    output: Output,
    save: Path | None = None,
) -> None:
    """Answer for each image in turn, with a picture in the folder `save` if there is one."""
    with open_gateway(data, Settings()) as gateway:
        service = RecognitionServiceStub(gateway.channel)

        def answer(image: str) -> RecognizeResponse | str:
            try:
                request = RecognizeRequest(
                    image=read_image_file(Path(image)), explain=save is not None
                )
                request.MergeFrom(options)
                return service.Recognize(request)
            except (SnapfindError, grpc.RpcError) as error:
                return status_of(error)[1]

        for image, response in zip(images, parallel_map(answer, images), strict=True):
            if isinstance(response, str):
                output.failure({"image": image}, response)
                continue
            fields, lines = to_json(response) | {"image": image}, _describe(response)
            if save:
                fields["picture"] = str(_save_picture(data, Path(image), response, save))
                lines.append(f"picture: {fields['picture']}")
            output.result(fields, f"{image}: " + "\n  ".join(lines))


def _describe(response: RecognizeResponse) -> list[str]:
    named = [
        f"{c.name}{'' if c.name == c.product_id else f' [{c.product_id}]'}, score {c.score:.2f}"
        for c in response.candidates[:SHOWN]
    ]
    if response.HasField("match"):
        return [named[0], *_describe_card(response.card)]
    return ["no match", *(f"closest: {name}" for name in named)]


def _describe_card(card: Card) -> list[str]:
    lines = []
    if card.HasField("offer"):
        availability = (
            to_json(card.offer)["availability"].partition("_")[2].replace("_", " ").lower()
        )
        lines.append(f"{card.offer.price} {card.offer.currency}, {availability}")
    if card.HasField("rating"):
        lines.append(f"rated {card.rating.average:.1f} of 5 ({card.rating.count})")
    for shop in card.stores[:SHOWN]:
        away = f", {shop.distance_meters / 1000:.1f} km" if shop.HasField("distance_meters") else ""
        lines.append(f"at {shop.store.name}{away}: {shop.offer.price} {shop.offer.currency}")
    return lines


def _save_picture(data: DataFolder, image: Path, response: RecognizeResponse, folder: Path) -> Path:
    reference, outline = None, []
    if response.candidates:
        first = response.candidates[0]
        stored = data.images.get(first.product_id, first.reference_image_id)
        reference = decode(data.images.blobs.image(stored.reference)).pixels
        outline = [(point.x, point.y) for point in first.outline]
    inliers = [
        (i.photo.x, i.photo.y, i.reference.x, i.reference.y) for i in response.explanation.inliers
    ]
    picture = draw_match(
        decode(read_image_file(image)), reference, np.array(outline), np.reshape(inliers, (-1, 4))
    )
    folder.mkdir(parents=True, exist_ok=True)
    names = (
        folder / f"{image.stem}.match{f'-{n}' if n > 1 else ''}.jpg" for n in itertools.count(1)
    )
    path = next(name for name in names if not name.exists())
    path.write_bytes(encode_jpeg(picture))
    return path
