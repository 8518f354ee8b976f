"""Pixels to image files. Nothing of the original file's metadata comes along."""

import io

from PIL import Image

from snapfind.arrays import U8


def encode_jpeg(pixels: U8, quality: int = 88) -> bytes:
    """Compress (height, width, 3) sRGB pixels."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality)
    return file.getvalue()
