"""The architectures. Each module here defines one as `ARCHITECTURE`, and is named as users name it.

Use only convolution, pooling, ReLU, addition and bilinear upsampling: every device runtime loads those.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

Model = Any  # keras.Model; importing Keras takes seconds, and listing the names must not


@dataclass(frozen=True)
class Architecture:
    layers: Callable[[Any, int], Any]  # from an input tensor and the number of classes to their logits
    classes: tuple[str, ...] = ("wheal", "cover")
    normalisation: str = "local-contrast"
    px_per_mm: float = 3.2
    crop_px: int = 128
    learning_rate: float = 3e-3
    threshold: float = 0.5
    confidence: float = 0.8
    margin_mm: float = 0.0
    pretrain: Callable[[Model], None] | None = None

    def build(self, height_px: int, width_px: int, batch: int | None = None) -> Model:
        import keras

        image = keras.Input((height_px, width_px, 3), batch_size=batch, name="image")
        return keras.Model(image, self.layers(image, len(self.classes)))


def names() -> list[str]:
    return [module.name.replace("_", "-") for module in pkgutil.iter_modules(__path__)]


def architecture(name: str) -> Architecture:
    found: Architecture = import_module(f"{__name__}.{name.replace('-', '_')}").ARCHITECTURE
    return found
