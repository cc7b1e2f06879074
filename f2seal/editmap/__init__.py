"""The edit map: where altered audio differs from what was sealed, and what is still proven."""
