"""Why a photo may not show a site well enough to read it, in a prick test or a patch test."""

FAULTS = {
    "out-of-frame": "outside the photo",
    "blur": "blurred",
    "glare": "glare",
    "dark": "too dark",
    "oblique": "seen too far from the side",
    "covered": "covered",
    "low-resolution": "too few pixels",
}
