"""SIFT keypoints with RootSIFT descriptors."""

import cv2
import numpy as np

from snapfind.arrays import U8
from snapfind.features.grid import reading_order
from snapfind.features.keypoints import DIMENSIONS, RESPONSE, Descriptors, Keypoints

# A quarter of OpenCV's default, so that dim photos have keypoints. Only the strongest are kept,
# so contrasty photos do not change; they pay a little time for the weak ones found on the way.
CONTRAST_THRESHOLD = 0.01


def sift(pixels: U8, most: int) -> tuple[Keypoints, Descriptors]:
    """The `most` strongest keypoints of (height, width, 3) RGB pixels."""
    detector = cv2.SIFT.create(most, contrastThreshold=CONTRAST_THRESHOLD)
    found, histograms = detector.detectAndCompute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), None)
    if not found:
        return np.empty((0, 5), np.float32), np.empty((0, DIMENSIONS), np.uint8)
    keypoints = np.array([(*k.pt, k.size, k.angle, k.response) for k in found], np.float32)
    keypoints *= np.array([1, 1, 0.5, np.pi / 180, 1], np.float32)  # a size is twice the scale
    # OpenCV keeps every tie for last place, and its order depends on its threads.
    kept = np.lexsort((*keypoints.T[:RESPONSE], -keypoints[:, RESPONSE]))[:most]
    kept = kept[reading_order(keypoints[kept])]
    shares = np.asarray(histograms, np.float32)[kept]
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1)
    return keypoints[kept], np.minimum(512 * np.sqrt(shares) + 0.5, 255).astype(np.uint8)
