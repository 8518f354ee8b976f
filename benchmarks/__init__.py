"""Measurements on the public data sets. docs/benchmarks.md has the commands."""
