"""Patch tests: chambers, their features, the forest, and its explanation."""
