"""The VocalLock engine, for a phone held near the mouth."""
