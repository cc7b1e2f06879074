"""Measuring how often the speaker examination is wrong."""
