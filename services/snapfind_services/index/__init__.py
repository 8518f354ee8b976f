"""The index service: words to a shortlist."""
