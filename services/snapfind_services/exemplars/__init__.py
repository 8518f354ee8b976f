"""The exemplars service: cut-outs for a keyword."""
