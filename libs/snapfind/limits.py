"""Every limit on input. docs/limits.md explains them to users."""

MEGABYTE = 1024 * 1024

IMAGE_BYTES = 32 * MEGABYTE
IMAGE_PIXELS = 250_000_000
# An image in base64, and room for the fields around it.
REQUEST_BYTES = IMAGE_BYTES * 4 // 3 + MEGABYTE
JSON_BYTES = 4 * MEGABYTE  # an HTTP request without an image
TABLE_BYTES = 512 * MEGABYTE

ID_LENGTH = 256
LINE_LENGTH = 2_048
TEXT_LENGTH = 100_000
LABELS = 500
VARIANTS = 2_500
REFERENCES_PER_PRODUCT = 500

PAGE_SIZE = 1_000
CANDIDATES = 100
