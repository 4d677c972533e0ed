"""The bedside app."""
