"""The f2seal command: arguments, screens and exit codes."""
