"""The shoppers' web app and the console: static files that use only the public API."""
