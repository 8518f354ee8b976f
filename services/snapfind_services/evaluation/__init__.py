"""Measuring recognition through the gateway's own pipeline."""
