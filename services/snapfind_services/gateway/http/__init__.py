"""The public API as HTTP/JSON, derived from the protos."""
