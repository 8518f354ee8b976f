#!/bin/sh
# Numba reads no cache that it cannot also write, so the image's kernels go to the temp folder.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -Rf "$COMPILED_KERNELS/." "$NUMBA_CACHE_DIR"
exec snapfind "$@"
