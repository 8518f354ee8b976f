"""Guided matching: with a model in hand, find the matches that quantization lost."""

import numpy as np

from snapfind.arrays import kernel
from snapfind.features.extraction import Features
from snapfind.features.keypoints import SCALE, Descriptors, Keypoints, X, Y, distance
from snapfind.verification.homography import Homography, agrees, fit, project
from snapfind.verification.matches import DISTANCE, FARTHEST, QUERY, REFERENCE, Matches

# Pixels of error allowed in each round. Wide rounds let the model spread over the product.
SLACKS = (9.0, 6.0, 4.5, 3.0)


def grow(inliers: Matches, query: Features, reference: Features) -> Matches:
    """Refit and rematch in turns. The result pairs each keypoint at most once."""
    for slack in SLACKS:
        if len(inliers) < 2:
            break
        model = fit(inliers, query.keypoints, reference.keypoints)
        inliers = _matches_under(
            model,
            query.keypoints,
            query.descriptors,
            reference.keypoints,
            reference.descriptors,
            slack,
        )
    return inliers


@kernel
def _matches_under(
    model: Homography,
    query: Keypoints,
    query_descriptors: Descriptors,
    reference: Keypoints,
    reference_descriptors: Descriptors,
    slack: float,
) -> Matches:
    # starts[x] is the first query keypoint at or right of pixel column x.
    starts = np.empty(int(query[-1, X]) + 2, np.int32)
    row = 0
    for column in range(len(starts)):
        while row < len(query) and query[row, X] < column:
            row += 1
        starts[column] = row

    matches = np.full((len(query), 3), FARTHEST, np.int32)
    for theirs in range(len(reference)):
        u, v, _ = project(model, reference[theirs, X], reference[theirs, Y])
        radius = slack + reference[theirs, SCALE]
        if not -radius < u < len(starts) - 1:
            continue
        best, least = -1, FARTHEST
        for ours in range(
            starts[int(max(u - radius, 0))], starts[int(min(u + radius + 1, len(starts) - 1))]
        ):
            if abs(query[ours, Y] - v) < radius:
                gap = distance(query_descriptors, ours, reference_descriptors, theirs)
                if gap < least and agrees(model, query, ours, reference, theirs, slack):
                    best, least = ours, gap
        if best >= 0 and least < matches[best, DISTANCE]:
            matches[best, REFERENCE], matches[best, DISTANCE] = theirs, least

    count = 0
    for ours in range(len(query)):
        if matches[ours, DISTANCE] < FARTHEST:
            matches[count, QUERY] = ours
            matches[count, REFERENCE] = matches[ours, REFERENCE]
            matches[count, DISTANCE] = matches[ours, DISTANCE]
            count += 1
    return matches[:count]
