"""A photo to zoom, tap, draw on and drag points over. Points are in the full-size photo's pixels."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from kivy.clock import Clock
from kivy.core.text import Label as CoreLabel
from kivy.graphics import Color, InstructionGroup, Line, Rectangle
from kivy.metrics import dp, sp
from kivy.uix.stencilview import StencilView

from edge.arrays import Point
from edge.imaging.photo import Photo
from mobile_app import theme
from mobile_app.platform import Action
from mobile_app.theme import GAP, TOUCH, Tone
from mobile_app.widgets.basic import Column, paint
from mobile_app.widgets.controls import Button
from mobile_app.widgets.lettering import lettering
from mobile_app.widgets.pictures import texture_of
from mobile_app.widgets.taps import act, soon

_SLOP, _RING, _MOST_ZOOM, _STEP = dp(10), dp(13), 8.0, 1.6


@dataclass(frozen=True)
class Mark:
    """A site, with its outline if it has one, or a bare outline."""

    at_px: Point | None
    lines: tuple[str, ...] = ()
    outline_px: Sequence[Point] = ()
    tone: Tone = "plain"
    chosen: bool = False


class PhotoView(StencilView):
    """One finger draws where `drawn` is set, moves a handle that it starts on, and otherwise pans."""

    def __init__(self, zoomable: bool = True) -> None:
        super().__init__()
        paint(self, theme.STAGE, 0)
        self.photo: Photo | None = None
        self.marks: Sequence[Mark] = ()
        self.handles: dict[Any, Point] = {}
        self.tapped: Callable[[Point], object] | None = None
        self.drawn: Callable[[list[Point]], object] | None = None
        self.moved: Callable[[], object] | None = None
        self.centre_px, self.span_px = np.zeros(2), np.ones(2)
        self._textures: dict[int, Any] = {}
        self._labels: dict[Hashable, Any] = {}
        self._touches: list[Any] = []
        self._stroke: list[Point] = []
        self._held: Hashable | None = None
        self._is_tap = False
        self._drawing = InstructionGroup()
        self.canvas.add(self._drawing)
        self.redraw = Clock.create_trigger(self._draw, -1)
        self.bind(pos=self.redraw, size=self.redraw)
        zooms: dict[str, Action] = {
            "+": partial(self.zoom, _STEP),
            "−": partial(self.zoom, 1 / _STEP),
            "↔": self.fit,
        }
        keys = [Button(sign, action, "bar", True, size=theme.LARGE) for sign, action in zooms.items()]
        for key in keys:
            key.repeats = True
        self._keys = Column(*keys, size_hint_x=None, width=TOUCH, spacing=dp(4))
        self._gutter = TOUCH + GAP if zoomable else 0
        if zoomable:
            self.add_widget(self._keys)

    def show(self, photo: Photo, marks: Sequence[Mark] = ()) -> None:
        if photo is not self.photo:
            self.photo, self._textures = photo, {}
            self.fit()
        self.marks = marks
        self.redraw()

    def fit(self) -> None:
        if self.photo:
            self.look_at(np.divide(self.photo.size_px, 2).tolist(), self.photo.size_px)

    def look_at(self, centre_px: Sequence[float], span_px: Sequence[float]) -> None:
        self.centre_px, self.span_px = np.array(centre_px, float), np.array(span_px, float)
        self.redraw()

    @property
    def clear_size(self) -> Point:
        """Of the part that the zoom keys leave clear."""
        return max(1, self.width - self._gutter), max(1, self.height)

    @property
    def middle(self) -> Point:
        return self.center_x - self._gutter / 2, self.center_y

    @property
    def scale(self) -> float:
        return float(min(self.clear_size / self.span_px))

    def to_screen(self, points_px: Any) -> Any:
        return (np.add(points_px, 0.5) - self.centre_px) * (self.scale, -self.scale) + self.middle

    def to_photo(self, at: Sequence[float]) -> Point:
        x, y = (np.subtract(at, self.middle) / (self.scale, -self.scale) + self.centre_px - 0.5).tolist()
        return x, y

    def zoom(self, factor: float, about: Sequence[float] | None = None) -> None:
        if self.photo:
            whole = min(np.divide(self.clear_size, self.photo.size_px))
            factor = min(max(self.scale * factor, whole), max(dp(_MOST_ZOOM), whole)) / self.scale
            fixed_px = np.array(self.to_photo(about or self.middle))
            self.look_at(fixed_px + (self.centre_px - fixed_px) / factor, (self.span_px / factor).tolist())

    def on_touch_down(self, touch: Any) -> bool:
        if not self.collide_point(*touch.pos) or not self._keys.parent:
            return False
        if touch.is_mouse_scrolling:
            self.zoom(1.2 if touch.button == "scrolldown" else 1 / 1.2, touch.pos)
        elif not super().on_touch_down(touch):
            touch.grab(self)
            self._touches.append(touch)
            self._is_tap = alone = len(self._touches) == 1
            away = {key: math.dist(self.to_screen(at), touch.pos) for key, at in self.handles.items()}
            near = [key for key in sorted(away, key=away.__getitem__) if away[key] <= 0.6 * TOUCH]
            self._held = near[0] if near and alone else None
            self._stroke = [self.to_photo(touch.pos)] if self.drawn and alone else []
        return True

    def on_touch_move(self, touch: Any) -> bool:
        if touch.grab_current is not self or not self.photo:
            return False
        self._is_tap &= math.dist(touch.pos, touch.opos) < _SLOP
        step_px = np.subtract(self.to_photo(touch.pos), self.to_photo(touch.ppos))
        if len(self._touches) > 1:
            other = next(one for one in self._touches if one is not touch)
            self.zoom(math.dist(touch.pos, other.pos) / max(1, math.dist(touch.ppos, other.pos)), other.pos)
        elif self._held is not None:
            # It moves with the finger and not under it, so it can be seen.
            x, y = np.clip(self.handles[self._held] + step_px, 0, np.subtract(self.photo.size_px, 1)).tolist()
            self.handles[self._held] = x, y
            if self.moved:
                self.moved()
        elif self._stroke:
            self._stroke.append(self.to_photo(touch.pos))
        else:
            self.centre_px = np.clip(self.centre_px - step_px, 0, self.photo.size_px)
        self.redraw()
        return True

    def on_touch_up(self, touch: Any) -> bool:
        if touch.grab_current is not self:
            return False
        touch.ungrab(self)
        self._touches.remove(touch)
        at_px = self.to_photo(touch.pos)
        if self._stroke and self.drawn and not self._is_tap:
            soon(partial(self.drawn, self._stroke))
        elif self._is_tap and self.tapped and self._held is None and self._shows(at_px):
            act(touch, partial(self.tapped, at_px))
        self._stroke, self._held = [], None
        self.redraw()
        return True

    def _shows(self, at_px: Point) -> bool:
        return bool(self.photo and self.photo.contains(np.array(at_px)))

    def _draw(self, *args: object) -> None:
        self._keys.pos = self.right - self._keys.width - dp(4), self.y + dp(4)
        self._drawing.clear()
        if not self.photo:
            return
        level = self.photo.reduced(1 / self.scale)
        if level.reduction not in self._textures:
            self._textures[level.reduction] = texture_of(level.rgb)
        width_px, height_px = np.multiply(level.rgb.shape[1::-1], level.reduction)
        self._add(
            theme.WHITE,
            Rectangle(
                texture=self._textures[level.reduction],
                pos=self.to_screen((-0.5, height_px - 0.5)).tolist(),
                size=(width_px * self.scale, height_px * self.scale),
            ),
        )
        room = self._room()
        for mark in sorted(self.marks, key=lambda mark: mark.chosen):
            self._draw_mark(mark, room)
        if len(self._stroke) > 1:
            self._add(theme.WHITE, Line(points=self.to_screen(self._stroke).ravel().tolist(), width=dp(1.5)))
        for at_px in self.handles.values():
            x, y = self.to_screen(at_px).tolist()
            self._add(theme.DEEP, Line(circle=(x, y, _RING), width=dp(2.6)))
            self._add(theme.WHITE, Line(circle=(x, y, _RING), width=dp(1.3)))
            self._cross(x, y)

    def _room(self) -> float:
        """How wide a label can be without covering its neighbour's."""
        points = self.to_screen(np.reshape([mark.at_px for mark in self.marks if mark.at_px], (-1, 2)))
        across, down = np.abs(points[:, None] - points).transpose(2, 0, 1)
        beside = across[(down < sp(30)) & (across + down > 0)]
        return float(np.clip(beside.min(initial=dp(200)) - dp(6), dp(24), dp(200)) // dp(8) * dp(8))

    def _draw_mark(self, mark: Mark, room: float) -> None:
        x, y = self.to_screen(mark.at_px or mark.outline_px[0]).tolist()
        below = y - (_RING + dp(3) if self._is_ringed(x, y) else dp(6))
        if mark.outline_px:
            points = self.to_screen(mark.outline_px)
            x, below = float(points[:, 0].mean()), float(points[:, 1].min()) - dp(3)
            width = dp(1.5) if mark.chosen else dp(1.05)
            self._add(
                theme.OUTLINE, Line(points=points.ravel().tolist(), close=True, width=width, joint="bevel")
            )
        else:
            self._cross(x, y)
        ink, ground = (theme.WHITE, theme.DEEP) if mark.chosen else theme.TONES[mark.tone]
        for line in mark.lines:
            texture = self._label(line, dp(200) if mark.chosen else room)
            below -= texture.height
            at = round(x - texture.width / 2), round(below)
            self._add(
                [*ground[:3], 0.88],
                Rectangle(pos=(at[0] - 2, at[1]), size=(texture.width + 4, texture.height)),
            )
            self._add(ink, Rectangle(texture=texture, pos=at, size=texture.size))

    def _is_ringed(self, x: float, y: float) -> bool:
        return any(math.dist(self.to_screen(at_px), (x, y)) < _RING for at_px in self.handles.values())

    def _label(self, text: str, room: float) -> Any:
        if (text, room) not in self._labels:
            size = theme.SMALL if room >= dp(96) else sp(11)
            label, kept = CoreLabel(font_size=size, **lettering(text)), len(text)
            label.resolve_font_name()
            while kept > 1 and label.get_extents(label.text)[0] > room:
                kept -= 1
                label.text = lettering(f"{text[:kept].rstrip()}…")["text"]
            label.refresh()
            self._labels[text, room] = label
        return self._labels[text, room].texture

    def _cross(self, x: float, y: float) -> None:
        arm = dp(4)
        self._add(theme.DEEP, Line(points=[x - arm, y, x + arm, y, x, y, x, y - arm, x, y + arm]))

    def _add(self, colour: theme.Colour, shape: Any) -> None:
        self._drawing.add(Color(*colour))
        self._drawing.add(shape)
