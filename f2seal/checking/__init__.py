"""Checking: four questions answered apart, and the verdict that follows from them."""
