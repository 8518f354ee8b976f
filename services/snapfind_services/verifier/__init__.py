"""The verifier service: a shortlist to located references."""
