"""The words for a finding, shared by the terminal and the reports so that the two cannot differ."""
