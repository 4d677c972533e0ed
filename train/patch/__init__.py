"""Fitting the patch forest to a table, and the patch paper's analysis of it."""
