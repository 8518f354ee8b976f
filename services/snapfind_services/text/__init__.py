"""The text service: photos by their words."""
