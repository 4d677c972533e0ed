"""Simulation and training."""

import os

# TensorFlow reads these once, as it is imported.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")


def load_tensorflow() -> None:
    """Ahead of its first import, which would announce itself on standard error."""
    from edge.quiet import quiet

    with quiet():
        import tensorflow  # noqa: F401
