"""The bytes of seals and registrations (formats/SPEC.md). Nothing here opens a file."""
