"""A fitted forest as arrays, ONNX and TFLite, checked against scikit-learn and sealed in a bundle."""
