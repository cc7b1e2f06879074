"""Content Credentials (C2PA): a second seal, for tools that do not know f2seal."""
