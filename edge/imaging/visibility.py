"""Whether the photo shows a place on the skin well enough to read it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, compass, distances, median, percentile
from edge.imaging.colour import to_opponents
from edge.imaging.photo import UNDECODED_GREY, Photo
from edge.imaging.skin import Skin
from edge.imaging.unwrap import Grid, Unwrapped

SITE_RADIUS_MM = 5.5
MOST_BLUR_MM = 0.55
LEAST_PX_PER_MM = 2.0
_MOST_OBLIQUE = np.cos(np.radians(60))
_DARKEST = 28  # in the brightest channel
_BURNT = 244  # in the darkest channel
_COMPASS = compass(8)
_SOFT_SKIN_MM = 0.35  # how blurred skin looks when it is in focus
_AROUND_MM, _OTHER_HUE = 14.0, 0.27
_LEAST_DETAIL = 0.72  # of the other skin's


@dataclass(frozen=True)
class Visibility:
    """Maps of one unwrapped piece of skin, at 1 pixel per millimetre unless they need more."""

    photo: Photo
    skin: Skin
    flat: Unwrapped

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.flat.grid.corner_mm, 1.0)

    def _coarse(self, image: Array, interpolation: int = cv2.INTER_AREA) -> Array:
        shrink = 1 / self.flat.grid.px_per_mm
        return cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=interpolation)

    @cached_property
    def rgb(self) -> Array:
        return self._coarse(self.flat.rgb)

    @cached_property
    def _brightest(self) -> Array:
        red, green, blue = cv2.split(self.rgb)
        return cv2.max(cv2.max(red, green), blue)

    @cached_property
    def colours(self) -> Array:
        return to_opponents(self.rgb)

    @cached_property
    def seen(self) -> Array:
        return self._coarse(self.flat.seen, cv2.INTER_LINEAR) > 0

    @cached_property
    def paper(self) -> Array:
        return cv2.dilate(self.grid.fill(self.seen.shape, self.skin.paper_outlines_mm), np.ones((3, 3))) > 0

    @cached_property
    def skin_rgb(self) -> Array:
        """This patient's skin in this light: beside the paper, where nothing can be covering it."""
        if sighting := self.skin.sighting:
            pixels = self.photo.sample(sighting.roughly_px(sighting.skin_beside_mm())[None])[0]
        else:
            pixels = self.rgb[::2, ::2].reshape(-1, 3)
        return np.asarray(median(pixels, axis=0), np.uint8)

    @cached_property
    def foreign(self) -> Array:
        """Patches, wider than a pen's line, whose colour no shade or redness of this skin explains."""
        lighter, redder, yellower = cv2.split(self.colours - to_opponents(self.skin_rgb[None, None]))
        warmth = redder + yellower
        odd = (
            (redder < -0.32)
            | (warmth < -0.55)
            | (warmth > 1.5)
            | (np.abs(yellower) > 0.75)
            | (lighter > 1.25)
            | (lighter < -2.2)
            | (cv2.inRange(self.rgb, (UNDECODED_GREY - 1,) * 3, (UNDECODED_GREY + 1,) * 3) > 0)
        )
        return cv2.morphologyEx(odd.view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3))) > 0

    @cached_property
    def _not_skin(self) -> Array:
        other: Array = self.paper | self.foreign
        return other

    @cached_property
    def bare(self) -> Array:
        clear: Array = self.seen & ~self._not_skin
        return clear

    @cached_property
    def burnt(self) -> Array:
        return (
            self._coarse(cv2.inRange(self.flat.rgb, (_BURNT,) * 3, (255,) * 3), cv2.INTER_LINEAR).astype(
                np.float32
            )
            / 255
        )

    @cached_property
    def detail(self) -> Array:
        """Fine texture along the arm, where foreshortening leaves it alone, relative to the brightness."""
        green = cv2.extractChannel(self.flat.rgb, 1)
        ripple = cv2.convertScaleAbs(cv2.Sobel(green, cv2.CV_16S, 4, 0, ksize=5, scale=0.5))
        texture: Array = self._coarse(ripple) / (self.rgb[..., 1] + np.float32(40))
        return texture

    @cached_property
    def _usual_detail(self) -> float:
        return percentile(self.detail[self.bare], 50) if self.bare.any() else 0.0

    @cached_property
    def blur_mm(self) -> Array:
        """The standard deviation of the blur at each of the paper's squares, or else over the whole skin."""
        if sighting := self.skin.sighting:
            return sighting.sides.blur_px / sighting.px_per_mm
        # Further blurring changes a sharp picture a great deal, and a blurred one little.
        px_per_mm, green = self.flat.grid.px_per_mm, self.flat.rgb[..., 1].astype(np.float32)
        fine_mm, coarse_mm = 0.3, 0.8
        fine, coarse = (
            np.percentile(
                np.abs(cv2.Laplacian(cv2.GaussianBlur(green, (0, 0), sigma * px_per_mm), -1))[::2, ::2], 99
            )
            for sigma in (fine_mm, coarse_mm)
        )
        widening = max((fine + 1e-4) / (coarse + 1e-4), 1.01) ** 0.85
        return np.sqrt([max(0.0, (coarse_mm**2 - widening * fine_mm**2) / (widening - 1) - _SOFT_SKIN_MM**2)])

    @cached_property
    def _most_blur_mm(self) -> float:
        """A small marker can't show more blur than a twentieth of its side, so that is taken as too much."""
        sighting = self.skin.sighting
        return (
            min(MOST_BLUR_MM, float(np.ptp(sighting.squares_mm[0, :, 0])) / 20) if sighting else MOST_BLUR_MM
        )

    def detail_at(self, site_mm: Array, radius_mm: float = SITE_RADIUS_MM) -> float:
        """As a share of the other skin's. Shade follows an arm and adds noise, so its own band counts too."""
        usual = self._usual_detail
        if self.skin.surface.curvature_per_mm:
            low, high = (
                (self.grid.from_mm(site_mm)[1] + np.array([-radius_mm, radius_mm + 1])).clip(0).astype(int)
            )
            band = self.detail[low:high][self.bare[low:high]]
            usual = max(usual, percentile(band, 50)) if len(band) else usual
        return (percentile(self.grid.disc(self.detail, site_mm, radius_mm), 50) + 1e-6) / (usual + 1e-6)

    def is_off_the_skin(self, places_mm: Sequence[Array]) -> bool:
        """Whether a tag lies on something else than the skin at these places, such as the table."""
        if not self.skin.sighting or self.skin.strip or not places_mm:
            return False
        near = np.concatenate([self.grid.disc(self.colours, at_mm, _AROUND_MM) for at_mm in places_mm])
        if len(near) < _AROUND_MM**2:
            return False
        # Flares redden, so the paler half is the skin's own colour.
        own = median(near[near[:, 1] <= percentile(near[:, 1], 50)])
        return bool(np.abs(own - to_opponents(self.skin_rgb[None, None]).ravel())[1:].max() > _OTHER_HUE)

    def share(self, mask: Array, centre_mm: Array, radius_mm: float = SITE_RADIUS_MM) -> float:
        values = self.grid.disc(mask, centre_mm, radius_mm)
        return float(values.sum()) / len(values) if len(values) else 0.0

    def faults(
        self, sites_mm: Array, radius_mm: float = SITE_RADIUS_MM, known_bare: Container[int] = ()
    ) -> list[tuple[str, ...]]:
        """For each site, why it can't be read, if it can't. `known_bare` are those seen to have no cover."""
        surface = self.skin.surface
        facing = surface.facing(*sites_mm.T) > _MOST_OBLIQUE
        framed = self.photo.contains(surface.to_px(sites_mm[:, None] + radius_mm * _COMPASS))
        resolved = surface.resolutions(sites_mm)[1] >= LEAST_PX_PER_MM
        darkest = max(_DARKEST, 0.36 * self.skin_rgb.max())

        def faults_at(index: int, site_mm: Array) -> tuple[str, ...]:
            if not facing[index]:
                return ("oblique",)
            brightest = self.grid.disc(self._brightest, site_mm, radius_mm)
            if not len(brightest) or not framed[index].all():
                return ("out-of-frame",)
            if percentile(brightest, 30) < darkest:
                return ("dark",)
            if self.share(self.burnt, site_mm, radius_mm) > 0.15:
                return ("glare",)
            if index not in known_bare and self.share(self._not_skin, site_mm, radius_mm) > 0.12:
                return ("covered",)
            if not resolved[index]:
                return ("low-resolution",)
            nearest = distances(self.skin.landmarks_mm, site_mm).argmin() if self.skin.sighting else 0
            smooth = self.detail_at(site_mm, radius_mm) < _LEAST_DETAIL
            return ("blur",) if smooth or self.blur_mm[nearest] > self._most_blur_mm else ()

        return [faults_at(index, site_mm) for index, site_mm in enumerate(sites_mm)]
