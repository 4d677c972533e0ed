"""Skin colours from reflectance spectra, and how melanin and haemoglobin change each of them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.colour import XYZ_TO_RGB, ita_degrees
from edge.tables import read_table
from train.simulate.fields import Rng

NANOMETRES = np.arange(400, 701, 10)
# The usual limits of the individual typology angle (ITA), in degrees.
SKIN_GROUPS = {"very light": 55, "light": 41, "intermediate": 28, "tan": 10, "brown": -30, "dark": -90}
# Light that turns back before it reaches any pigment. It is why redness fades on dark skin.
SURFACE_REFLECTANCE = 0.022


def _band(centre: float, below: float, above: float) -> Array:
    response: Array = np.exp(
        -0.5 * ((NANOMETRES - centre) / np.where(centre > NANOMETRES, below, above)) ** 2
    )
    return response


# The CIE 1931 observer as sums of Gaussians (Wyman, Sloan and Shirley 2013).
_OBSERVER = np.array(
    [
        1.056 * _band(599.8, 37.9, 31.0)
        + 0.362 * _band(442.0, 16.0, 26.7)
        - 0.065 * _band(501.1, 20.4, 26.2),
        0.821 * _band(568.8, 46.9, 40.5) + 0.286 * _band(530.9, 16.3, 31.1),
        1.217 * _band(437.0, 11.8, 36.0) + 0.681 * _band(459.0, 26.0, 13.8),
    ]
)
_TO_RGB = XYZ_TO_RGB @ _OBSERVER
_TO_RGB /= _TO_RGB.sum(axis=1, keepdims=True)
_MELANIN = (NANOMETRES / 550.0) ** -3.3
# Absorbance of blood in the dermis: the Soret band, saturated by scattering, and the two green bands.
_HAEMOGLOBIN = (
    1.0 * _band(418, 22, 18)
    + 0.36 * _band(495, 50, 45)
    + 0.72 * _band(543, 14, 14)
    + 0.9 * _band(577, 11, 13)
    + 0.1 * _band(610, 30, 45)
)


@dataclass(frozen=True)
class Tone:
    """Linear RGB reflectance, and each pigment's absorbance in R, G and B, scaled to 1 in green."""

    rgb: Array
    melanin: Array
    haemoglobin: Array

    @property
    def group(self) -> str:
        return skin_group(float(ita_degrees(self.rgb)))


def skin_group(ita: float) -> str:
    return next((name for name, lowest in SKIN_GROUPS.items() if ita > lowest), "dark")


class Tones:
    """Draws tones evenly from the skin groups, however few spectra a group has."""

    def __init__(self, spectra: Array) -> None:
        groups = np.array([skin_group(ita) for ita in ita_degrees(spectra @ _TO_RGB.T)])
        self._spectra = {name: spectra[groups == name] for name in SKIN_GROUPS if name in groups}

    @classmethod
    def procedural(cls) -> "Tones":
        melanin, blood = np.meshgrid(np.geomspace(0.1, 2.8, 60), np.linspace(0.2, 0.6, 6))
        absorbance = np.outer(melanin, _MELANIN) + np.outer(blood, _HAEMOGLOBIN)
        return cls(SURFACE_REFLECTANCE + 0.6 * np.exp(-absorbance))

    @classmethod
    def measured(cls, table: Path) -> "Tones":
        """From a table with the columns R400, R410 ... R700."""
        columns = [f"R{nm}" for nm in NANOMETRES]
        spectra = np.array(
            [[row.number(name) for name in columns] for row in read_table(table, columns)], float
        )
        if not len(spectra) or not ((spectra >= 0) & (spectra <= 1.5)).all():
            raise SkinreadError(
                "bad-spectra", f"{table} needs a reflectance from 0 to 1 in every cell from R400 to R700."
            )
        return cls(spectra)

    def draw(self, rng: Rng, group: str | None = None) -> Tone:
        spectra = self._spectra[group or str(rng.choice(list(self._spectra)))]
        spectrum = spectra[rng.integers(len(spectra))]
        rgb = _TO_RGB @ spectrum

        def absorbance(pigment: Array) -> Array:
            seen = (_TO_RGB @ (spectrum * pigment)) / rgb
            # Cameras differ from the standard observer, and blood differs in oxygen and depth.
            varied: Array = seen / seen[1] + rng.normal(0, [0.09, 0, 0.14])
            return varied.astype(np.float32)

        return Tone(rgb.astype(np.float32), absorbance(_MELANIN), absorbance(_HAEMOGLOBIN))
