"""Sealing: one leaf per second, one signature, and where the result is kept."""
