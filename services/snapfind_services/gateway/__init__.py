"""The gateway: the public API, composed of the other services."""
