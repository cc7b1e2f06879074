"""The echo front end: from a capture to evidence of how the face moved."""
