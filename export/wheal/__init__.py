"""From a trained wheal network to a checked bundle."""

from train import load_tensorflow

load_tensorflow()
