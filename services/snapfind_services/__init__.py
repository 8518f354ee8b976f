"""Snapfind's gRPC services, their shared runtime and the command line."""
