"""The f2seal command: arguments, screens and exit codes."""

import gc

gc.set_threshold(50_000)  # before any import: they make many objects and no garbage
