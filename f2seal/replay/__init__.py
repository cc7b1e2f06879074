"""The cochlear replay detector: an advisory finding from the sound alone, with no probe."""
