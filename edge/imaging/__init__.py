"""From a photo to skin in millimetres."""
