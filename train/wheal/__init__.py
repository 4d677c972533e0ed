"""Training the wheal segmenter."""
