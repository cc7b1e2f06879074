"""Whole libraries: walking folders, working on every core, and the audit log."""
