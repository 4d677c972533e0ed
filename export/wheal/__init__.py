"""From a trained wheal network to a checked bundle."""

import train.wheal  # noqa: F401  It sets TensorFlow's environment, which must happen before its import.
