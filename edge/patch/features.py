"""A chamber's colour, redness and texture, in themselves and against the normal skin round it."""

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import ita_degrees, to_lab, to_log

# Models name the source that they were trained on. Any change to what a feature means needs a new number.
PHOTO_SOURCE = "skinread-photo-1"
PX_PER_MM = 4
TILE_MM = 32
CHAMBER_RADIUS_MM = 4.0

MEASURES = (
    "lightness",
    "a_star",
    "b_star",
    "ita_degrees",
    "colour_variation",
    "high_variation_mm2",
    "high_variation_percent",
    "haemoglobin_mean",
    "haemoglobin_max",
    "haemoglobin_variation",
    "haemoglobin_score",
    "melanin_mean",
    "roughness",
    "texture",
    "relief_peak",
)
_SHAPE = ("haemoglobin_low_rel", "haemoglobin_centre_rel", "haemoglobin_rim_rel", "haemoglobin_halo_rel")
# These do not depend on the light's colour or strength, nor on the tag.
RELATIVE = (*(f"{name}_rel" for name in MEASURES), *_SHAPE, "red_area_mm2_rel", "redness_contrast_rel")
FEATURES = (*MEASURES, *RELATIVE)
REDNESS = "haemoglobin_mean_rel"

# Absorbance in R, G and B of shade, melanin and haemoglobin. Three channels give the three amounts.
_ABSORBANCE = np.array([[1, 1, 1], [0.59, 1, 2.01], [0.35, 1, 0.63]])
_TO_PIGMENTS = -np.linalg.inv(_ABSORBANCE.T).astype(np.float32)
_HAEMOGLOBIN, _MELANIN = _TO_PIGMENTS[2], _TO_PIGMENTS[1]
_LUMA = np.array([[0.3, 0.5, 0.2]], np.float32)
_STANDARD_SKIN = np.log(np.array([0.46, 0.29, 0.2], np.float32))
_HIGH_VARIATION_DELTA_E = 4.0
_RED = 0.08  # haemoglobin above the normal skin's that is plain to the eye
_LEAST_NORMAL_MM2 = 120

_SIDE_PX = TILE_MM * PX_PER_MM
_CHAMBER_MM2 = np.pi * CHAMBER_RADIUS_MM**2


def _radius_mm(side_px: int) -> Array:
    along = (np.arange(side_px) + 0.5) * TILE_MM / side_px - TILE_MM / 2
    radius: Array = np.hypot(along, along[:, None]).ravel()
    return radius


_RADIUS_MM, _CELL_RADIUS_MM = _radius_mm(_SIDE_PX), _radius_mm(TILE_MM)
_CHAMBER = np.flatnonzero(_RADIUS_MM <= CHAMBER_RADIUS_MM)
_SURROUND = _CELL_RADIUS_MM >= 8
_CENTRE, _RIM, _HALO, _NEAR = (
    (low <= _CELL_RADIUS_MM) & (high > _CELL_RADIUS_MM)
    for low, high in ((0, 2.2), (3, 5), (5, 7.5), (0, 7.5))
)


def haemoglobin(rgb: Array) -> Array:
    """Haemoglobin at each pixel, up to a constant that the light sets."""
    return cv2.transform(to_log(rgb), _HAEMOGLOBIN[None])


def measure(rgb: Array, usable: Array, light_rgb: Array | None = None) -> Array | None:
    """`FEATURES` of the chamber in the middle of a tile, or `None` if too little normal skin shows.

    `usable` is 1 on bare skin. `light_rgb` is the linear colour that a white surface has in this photo.
    """
    log = to_log(rgb)
    cells = _cells(log)
    normal = _normal_cells(cells, _cells(usable.astype(np.float32))[:, 0] > 0.99)
    if normal is None:
        return None
    skin = _quantiles(cells[normal], 0.5)[0]
    # Half a millimetre of blur takes out sensor noise and JPEG's colour blocks, which differ between days.
    smooth = cv2.GaussianBlur(log, (0, 0), 0.4 * PX_PER_MM).reshape(-1, 3)
    bands = _bands(log)
    around = _pixels_of(normal)

    light = np.zeros(3, np.float32) if light_rgb is None else np.log(light_rgb).astype(np.float32)
    to_standard = _STANDARD_SKIN - skin
    chamber = smooth[_CHAMBER]
    relief, normal_relief = _relief(bands[:, _CHAMBER]), _relief(bands[:, around])
    colour = _colour(chamber + to_standard, _STANDARD_SKIN @ _HAEMOGLOBIN)
    normal_colour = _colour(smooth[around] + to_standard, _STANDARD_SKIN @ _HAEMOGLOBIN)

    excess = (cells - skin) @ _HAEMOGLOBIN
    inside = (chamber - skin) @ _HAEMOGLOBIN
    low, middle, high = _quantiles(excess[_SURROUND], 0.25, 0.5, 0.75)
    shape = [_quantiles(inside, 0.15)[0], *(excess[part].mean() for part in (_CENTRE, _RIM, _HALO))]
    red_area_mm2 = np.clip(excess[_NEAR] / _RED - 0.5, 0, 1).sum()
    # The floor is about two steps of JPEG's colour, below which the spread is the file's and not the skin's.
    contrast = (inside.mean() - middle) / (high - low + 0.1)
    absolute = _colour(chamber - light, (skin - light) @ _HAEMOGLOBIN)
    return np.concatenate(
        [
            absolute,
            relief,
            colour - normal_colour,
            np.log(relief / normal_relief),
            shape,
            [red_area_mm2, contrast],
        ]
    )


def _cells(image: Array) -> Array:
    return cv2.resize(image, (TILE_MM, TILE_MM), interpolation=cv2.INTER_AREA).reshape(TILE_MM**2, -1)


def _pixels_of(cells: Array) -> Array:
    """Two pixels from each cell, which is plenty for a mean or a spread."""
    row, column = np.divmod(cells, TILE_MM)
    first = (row * _SIDE_PX + column) * PX_PER_MM
    return np.concatenate([first, first + (_SIDE_PX + 1) * (PX_PER_MM // 2)])


def _quantiles(values: Array, *shares: float) -> Array:
    """Along the first axis. `np.quantile` takes several times as long on arrays this small."""
    return np.sort(values, axis=0)[[int(share * (len(values) - 1)) for share in shares]]


def _normal_cells(cells: Array, bare: Array) -> Array | None:
    """The calmer skin round the chamber: not a neighbour's reaction, a tape mark, ink, a mole or a glint."""
    around = np.flatnonzero(_SURROUND & bare)
    if len(around) < _LEAST_NORMAL_MM2:
        return None
    pigments = cells[around] @ _TO_PIGMENTS.T
    oddness = np.abs(pigments - _quantiles(pigments, 0.5))[:, :2].sum(axis=1)
    usual = np.argsort(oddness)[: int(0.85 * len(around))]
    by_redness: Array = around[usual[np.argsort(pigments[usual, 2])]]
    return by_redness[len(usual) // 20 : int(0.65 * len(usual))]


def _colour(log: Array, normal_haemoglobin: float) -> Array:
    """The colour and redness `MEASURES` of pixels in log reflectance."""
    linear = np.exp(log)
    lab = to_lab(linear)
    each = np.full(len(log), 1 / len(log), np.float32)  # a product with it is a mean, and far quicker
    mean = each @ lab
    squares = np.square(lab - mean) @ np.ones(3, np.float32)
    # A soft step, so that noise cannot flip a whole area across the limit.
    varied = float(each @ (np.sqrt(squares) - (_HIGH_VARIATION_DELTA_E - 0.5)).clip(0, 1))
    blood = log @ _HAEMOGLOBIN
    mean_blood = each @ blood
    return np.array(
        [
            *mean,
            ita_degrees(each @ linear),
            np.sqrt(each @ squares),
            varied * _CHAMBER_MM2,
            varied * 100,
            mean_blood,
            _quantiles(blood, 0.98)[0],
            np.sqrt(each @ np.square(blood - mean_blood)),
            each @ np.maximum(blood - normal_haemoglobin - _RED / 2, 0) * _CHAMBER_MM2,
            each @ log @ _MELANIN,
        ]
    )


def _bands(log: Array) -> Array:
    """Log lightness at the scale of skin lines and scale, and at the scale of papules and vesicles."""
    lightness = cv2.transform(log, _LUMA)
    fine, middle, coarse = (cv2.GaussianBlur(lightness, (0, 0), mm * PX_PER_MM) for mm in (0.15, 0.4, 1.0))
    return np.stack([(fine - middle).ravel(), (middle - coarse).ravel()])


def _relief(bands: Array) -> Array:
    """Roughness, texture and the highest peak, in percent of lightness. The floor is a sensor's noise."""
    size = np.abs(bands)
    relief: Array = 100 * np.append(size.mean(axis=1), _quantiles(size.sum(axis=0), 0.98)) + 0.2
    return relief
