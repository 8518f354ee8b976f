"""Photos by their words."""
