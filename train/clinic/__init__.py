"""A clinic's folder of photos, labels and ruler sizes, as training and evaluation both read it."""
