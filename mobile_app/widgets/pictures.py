"""Pixels on the screen. They go from memory to the graphics chip, and never through a file."""

from typing import Any

import numpy as np
from kivy.graphics.texture import Texture
from kivy.uix.image import Image
from numpy.typing import ArrayLike


def texture_of(rgb: ArrayLike) -> Texture:
    pixels = np.asarray(rgb)
    texture = Texture.create(size=pixels.shape[1::-1], colorfmt="rgb")

    def fill(texture: Texture) -> None:
        texture.blit_buffer(pixels.tobytes(), colorfmt="rgb")

    fill(texture)
    texture.add_reload_observer(fill)  # Android may drop textures while the app is paused
    texture.flip_vertical()
    return texture


class Picture(Image):
    """With no `side`, it is as wide as its place and keeps its shape."""

    def __init__(self, texture: Texture, side: float | None = None, **options: Any) -> None:
        super().__init__(fit_mode="contain", size_hint=(None if side else 1, None), **options)
        self.texture = texture
        if side:
            self.size = side, side
        else:
            self.fbind("width", lambda *args: setattr(self, "height", self.width / self.image_ratio))
