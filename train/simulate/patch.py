"""What a patch test leaves on the skin over the days: reactions, and marks that only look like them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.patch.grades import Grade
from train.simulate import marks
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, chance, log_uniform, smoothstep

Kind = Literal["allergic", "irritant", "negative"]
Distractor = Literal["stain", "mole", "acne", "scale"]

DISTRACTORS: tuple[Distractor, ...] = ("stain", "mole", "acne", "scale")
_LEAST_LEVELS: dict[Grade, float] = {"+++": 2.5, "++": 1.6, "+": 0.7, "?+": 0.35}
# Absorbance in R, G and B of p-phenylenediamine, dichromate, a blue dye and a balsam.
_STAINS = np.array([[0.9, 1.0, 1.0], [0.05, 0.2, 1.2], [1.2, 0.95, 0.35], [0.45, 0.8, 1.4]])


@dataclass(frozen=True)
class Course:
    """One chamber's history. A level of 1 is a typical +, 2 a ++ and 3 a +++. `seed` fixes its look."""

    kind: Kind
    level_at_72: float = 0.0
    peak_hours: float = 96.0
    seed: int = 0
    distractor: Distractor | None = None

    @classmethod
    def draw(cls, rng: Rng, kind: Kind) -> "Course":
        level, peak_hours = {
            "allergic": (log_uniform(rng, 0.45, 3.5), log_uniform(rng, 58, 140)),
            "irritant": (log_uniform(rng, 0.2, 1.3), rng.uniform(34, 54)),
            "negative": (0.0, 48.0),
        }[kind]
        distractor = DISTRACTORS[rng.integers(len(DISTRACTORS))] if chance(rng, 0.35) else None
        return cls(kind, level, peak_hours, int(rng.integers(2**32)), distractor)

    def level(self, hours: float) -> float:
        """Allergy builds for days, and irritation fades once the strip is off."""
        now, at_72 = np.exp(-0.5 * (np.log(np.array([hours, 72]) / self.peak_hours) / 0.55) ** 2)
        return self.level_at_72 * float(now / at_72)

    def grade(self, hours: float, leniency: float = 1.0) -> Grade:
        """`leniency` scales the level, as readers differ in what they call a +."""
        level = self.level(hours) * leniency
        reached = [grade for grade, least in _LEAST_LEVELS.items() if level >= least]
        grade: Grade = reached[0] if reached else "-"
        return "IR" if self.kind == "irritant" and grade != "-" else grade


@dataclass(frozen=True)
class Back:
    """What all of a patient's chambers share."""

    square: bool = False
    redness: float = 0.3  # haemoglobin for each level
    tape_redness: float = 0.0  # when the strips come off
    flush: float = 0.0  # the most that occlusion alone adds
    blotches: float = 0.0  # the spread of haemoglobin over untested skin

    @classmethod
    def draw(cls, rng: Rng) -> "Back":
        return cls(
            square=chance(rng, 0.5),
            redness=log_uniform(rng, 0.18, 0.5),
            tape_redness=log_uniform(rng, 0.02, 0.2) * chance(rng, 0.5),
            flush=rng.uniform(0.04, 0.3) * chance(rng, 0.6),
            blotches=log_uniform(rng, 0.01, 0.16),
        )


def add_blotches(rng: Rng, canvas: Canvas, back: Back) -> None:
    """Flushing and sun damage on the scale of a chamber, which chance can put right under one."""
    for size_mm in (rng.uniform(2, 5), rng.uniform(6, 14)):
        canvas.blood += canvas.noise(rng, size_mm) * back.blotches * 0.7
        canvas.melanin += canvas.noise(rng, size_mm) * back.blotches * 0.4


def add_chamber(canvas: Canvas, centre_mm: Array, back: Back, course: Course, hours: float) -> None:
    near = canvas.around(centre_mm, 16)
    # Each layer has its own generator, so that it keeps its look when another layer changes between days.
    tape_rng, reaction_rng, distractor_rng = np.random.default_rng(course.seed).spawn(3)
    along, across = near.offsets_mm(centre_mm)
    beyond_mm = ((along**4 + across**4) ** 0.25 if back.square else np.hypot(along, across)) - 4.2
    fresh = float(np.exp(-max(hours - 48, 0) / 22))

    under_tape = smoothstep(beyond_mm / 1.5) * smoothstep(10.5 - np.maximum(np.abs(along), np.abs(across)))
    near.blood += under_tape * (1 + 0.5 * near.noise(tape_rng, 3)) * back.tape_redness * fresh
    pressed = np.exp(-((beyond_mm / 0.5) ** 2)) * fresh
    near.blood += pressed * tape_rng.uniform(0, 0.12)
    near.height_mm -= pressed * tape_rng.uniform(0, 0.1)
    # Two days under any chamber can leave a faint flush, which has the outline of a weak reaction.
    occluded = smoothstep(0.5 - (beyond_mm - tape_rng.uniform(-0.5, 1)) / tape_rng.uniform(1, 4))
    near.blood += occluded * back.flush * tape_rng.uniform(0, 1) * fresh**0.3

    if course.kind != "negative":
        add = _add_allergic if course.kind == "allergic" else _add_irritant
        add(reaction_rng, near, beyond_mm, course.level(hours), back.redness)
    if course.distractor:
        _add_distractor(distractor_rng, near, centre_mm, beyond_mm, course.distractor, hours)


def _bumps(rng: Rng, near: Canvas, size_mm: float, rarity: float) -> Array:
    return np.clip(near.noise(rng, size_mm) - rarity, 0, 1)


def _add_allergic(rng: Rng, near: Canvas, beyond_mm: Array, level: float, redness: float) -> None:
    """Raised redness that spreads past the chamber, then papules, then vesicles."""
    spread_mm = level * rng.uniform(0, 1.4) - 0.4 + near.noise(rng, rng.uniform(2, 5)) * rng.uniform(0.2, 0.9)
    area = smoothstep(0.5 + (spread_mm - beyond_mm) / rng.uniform(1.5, 5))
    # A steroid calms the middle of its own reaction.
    area *= 1 - smoothstep(-beyond_mm / 2.5) * 0.7 * chance(rng, 0.05)
    papules = _bumps(rng, near, rng.uniform(0.7, 1.3), 0.6) * area * min(level, 2) * rng.uniform(0, 1)
    mottle = 1 + near.noise(rng, rng.uniform(1, 3)) * rng.uniform(0.03, 0.25)
    near.blood += (area * mottle * level**0.85 + 0.45 * papules) * redness
    near.melanin += area * level * rng.uniform(-0.025, 0.03)
    near.height_mm += area * level * rng.uniform(0.03, 0.18) + papules * 0.14
    vesicles = _bumps(rng, near, rng.uniform(0.7, 1.5), 0.9) * area * float(np.clip(level - 1.5, 0, 1.5))
    near.height_mm += vesicles * 0.3
    near.blood -= vesicles * redness * rng.uniform(0.3, 1.2)
    near.wet += np.minimum(vesicles * 2, 0.7)


def _add_irritant(rng: Rng, near: Canvas, beyond_mm: Array, level: float, redness: float) -> None:
    """Flat, dull, patchy redness that stops at the chamber's edge: wrinkled, pustular or petechial."""
    area = smoothstep(0.5 - (beyond_mm + rng.uniform(0, 0.8)) / rng.uniform(0.5, 1.5))
    patchy = np.maximum(1 + near.noise(rng, rng.uniform(1, 3)) * rng.uniform(0.1, 0.7), 0)
    near.blood += area * patchy * level * redness * 0.8
    near.melanin += area * rng.uniform(0, 0.08)
    dots = _bumps(rng, near, 0.6, 1.4) * area * min(level, 1)
    look = rng.integers(4)
    if look == 0:
        near.height_mm += area * near.noise(rng, 0.4, 3) * 0.03
        near.wet += area * 0.15
    elif look == 1:
        near.blood += dots * 0.9
    elif look == 2:
        near.lay(dots, np.array([0.7, 0.62, 0.4]))
        near.height_mm += dots * 0.2


def _add_distractor(
    rng: Rng, near: Canvas, centre_mm: Array, beyond_mm: Array, distractor: Distractor, hours: float
) -> None:
    if distractor == "stain":
        stain = (
            smoothstep(0.5 - beyond_mm / 0.8)
            * (1 + 0.25 * near.noise(rng, 1.5))
            * log_uniform(rng, 0.05, 0.7)
        )
        near.stain(stain * (48 / hours) ** rng.uniform(0, 1.5), _STAINS[rng.integers(len(_STAINS))])
    elif distractor == "mole":
        marks.add_mole(rng, near, centre_mm + rng.normal(0, 2.5, 2))
    elif distractor == "acne":
        for _ in range(rng.integers(1, 4)):
            spot = np.exp(
                -((near.distance_mm(centre_mm + rng.normal(0, 3.5, 2)) / rng.uniform(0.7, 1.9)) ** 2)
            )
            ripeness = float(np.exp(-(((hours - rng.uniform(20, 110)) / 60) ** 2)))
            near.blood += spot * ripeness * rng.uniform(0.25, 0.8)
            near.height_mm += spot**2 * ripeness * rng.uniform(0.1, 0.5)
    else:
        off_mm = near.distance_mm(centre_mm + rng.normal(0, 1.5, 2)) + near.noise(rng, 2) * 0.7
        patch = smoothstep(0.5 + (rng.uniform(2, 6) - off_mm) / rng.uniform(0.7, 3))
        near.melanin += patch * (1 + 0.4 * near.noise(rng, 0.8)) * rng.uniform(0, 0.45)
        near.blood += patch * rng.uniform(0, 0.08)
        flakes = _bumps(rng, near, 0.45, 0.7) * patch
        near.lay(flakes * rng.uniform(0.1, 0.6), np.array([0.7, 0.65, 0.58]))
        near.height_mm += flakes * 0.08
