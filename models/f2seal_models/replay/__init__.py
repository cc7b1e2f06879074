"""Calibrating and measuring the cochlear replay detector."""
