"""Seeded skin tests with exact truth, built in millimetres."""
