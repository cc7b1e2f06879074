"""Exporting: conversions, excerpts and redactions, and derived copies for publishing."""
