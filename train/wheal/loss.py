"""What training minimises."""

from typing import Any

from keras import ops

_EDGE_WEIGHT = 3.0
_OTHER_CLASSES_WEIGHT = 0.15


def segmentation_loss(target: Any, logits: Any) -> Any:
    """Cross-entropy for each class, and Dice for wheals, which come first. A negative target is unknown.

    Pixels near an outline count more. That is where millimetres are won, and it keeps large wheals from
    outweighing small ones.
    """
    logits = ops.cast(logits, "float32")
    known = ops.cast(target >= 0, "float32")
    target = target * known
    entropy = ops.binary_crossentropy(target, logits, from_logits=True) * known
    wheal = target[..., :1]
    nearby = ops.average_pool(wheal, 5, 1, "same")
    weighted = entropy[..., :1] * (1 + _EDGE_WEIGHT * 4 * nearby * (1 - nearby))

    found = ops.sigmoid(logits[..., :1]) * known[..., :1]
    axes = (1, 2, 3)
    smoothing = 30.0
    dice = (2 * ops.sum(found * wheal, axes) + smoothing) / (ops.sum(found + wheal, axes) + smoothing)
    return (
        3 * ops.mean(weighted, axes)
        + _OTHER_CLASSES_WEIGHT * 3 * ops.mean(entropy[..., 1:], axes)
        + 0.3 * (1 - dice)
    )
