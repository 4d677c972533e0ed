"""How long things take, beside what they are compared with. This runs on a device install."""
