"""The skin prick test."""
