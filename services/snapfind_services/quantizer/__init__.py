"""The quantizer service: descriptors to visual words."""
