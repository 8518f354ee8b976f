"""Imports and rebuilds that run in the background."""
