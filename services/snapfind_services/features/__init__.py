"""The features service: an image to keypoints, descriptors and a thumbnail."""
