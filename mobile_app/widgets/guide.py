"""A drawing of how a photo should be framed, for a camera with no preview."""

from kivy.graphics import Color, Ellipse, Line, Rectangle, RoundedRectangle
from kivy.metrics import dp
from kivy.uix.widget import Widget

from mobile_app import theme

_SKIN, _SITE = (0.80, 0.64, 0.54), (0.66, 0.36, 0.34)


class Guide(Widget):
    def __init__(self, of_arm: bool) -> None:
        super().__init__()
        self.of_arm = of_arm
        self.bind(pos=self._draw, size=self._draw)

    def _draw(self, *args: object) -> None:
        unit = min(self.width / 22, self.height / 15)

        def box(x: float, y: float, width: float, height: float) -> dict[str, tuple[float, float]]:
            corner = self.center_x + (x - width / 2) * unit, self.center_y + (y - height / 2) * unit
            return {"pos": corner, "size": (width * unit, height * unit)}

        if self.of_arm:
            skin, paper = box(0, 0, 20, 8.5), box(0, 0, 16, 1.6)
            markers = [box(2.6 * n - 6.5, 0, 1.1, 1.1) for n in range(6)]
            sites = [(2.6 * n - 5.2, y) for n in range(5) for y in (-2.0, 2.0)]
        else:
            skin, paper, markers = box(0, 0, 16, 13), box(0, 4.3, 2.6, 2.6), [box(0, 4.3, 1.8, 1.8)]
            sites = [(x, 1.8 - 1.7 * n) for n in range(5) for x in (-4, -2.3, 2.3, 4)]
        frame = box(0, 0, 18, 12.4)
        self.canvas.clear()
        with self.canvas:
            Color(*theme.STAGE)
            Rectangle(pos=self.pos, size=self.size)
            Color(*_SKIN)
            RoundedRectangle(radius=[1.5 * unit], **skin)
            Color(*_SITE)
            for x, y in sites:
                Ellipse(**box(x, y, 0.7, 0.7))
            Color(*theme.WHITE)
            Rectangle(**paper)
            Line(rounded_rectangle=(*frame["pos"], *frame["size"], dp(8)), width=dp(1.2))
            Color(*theme.INK)
            for marker in markers:
                Rectangle(**marker)
