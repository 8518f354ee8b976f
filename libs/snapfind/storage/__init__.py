"""The record, the blobs and the format of stored arrays."""
