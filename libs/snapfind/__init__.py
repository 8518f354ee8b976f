"""Snapfind's algorithms and storage. Nothing here knows about gRPC or HTTP."""
