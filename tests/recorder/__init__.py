"""A package, so that it is found ahead of the benchmark of the same name."""
