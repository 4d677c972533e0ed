"""A wheal model against a folder's outlines and ruler sizes: the prick paper's analysis, and more."""
