"""The speech service: audio to text to entities."""
