"""Patients and their tests: what is recorded, the rules for signing, and the encrypted store."""
