"""One module per command. Each exposes `command`."""
