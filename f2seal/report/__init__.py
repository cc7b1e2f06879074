"""A check on paper or on a page: one document, and a renderer for each."""
