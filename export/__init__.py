"""Conversion of trained models to the files that devices run."""
