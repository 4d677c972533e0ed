"""One-file HTML reports. Every string is escaped, and figures are embedded, so the file opens anywhere."""

import base64
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

from matplotlib.axes import Axes
from matplotlib.figure import Figure

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430;
  max-width: 66em; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #c9d1db }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: .3em .7em; border-bottom: 1px solid #e1e6ec; text-align: left; vertical-align: top }
th { background: #f1f4f8 }
figure { margin: 1.2em 0; overflow-x: auto }
figcaption { color: #4a5666; margin-bottom: .4em }
img { max-width: 100% }
.note { background: #fff6dd; border-left: 4px solid #d99a00; padding: .5em .8em }
"""


@dataclass(frozen=True)
class Block:
    """Markup that is already safe. Only this module's functions should make one."""

    html: str


def paragraph(text: str) -> Block:
    return Block(f"<p>{escape(text)}</p>")


def note(text: str) -> Block:
    return Block(f'<p class="note">{escape(text)}</p>')


def table(caption: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Block:
    """A float shows three decimals, and NaN or `None` shows as n/a."""
    head = "".join(f"<th>{escape(name)}</th>" for name in header)
    body = "\n".join(f"<tr>{''.join(f'<td>{_cell(value)}</td>' for value in row)}</tr>" for row in rows)
    return _captioned(caption, f"<table><tr>{head}</tr>\n{body}</table>")


def new_plot(width_inches: float = 6.4, height_inches: float = 4.0) -> Axes:
    axes = Figure(figsize=(width_inches, height_inches), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def plot_text(text: str) -> str:
    """A user's text as a plot's label, where dollar signs would otherwise start a formula."""
    return text[:48].replace("$", r"\$")


def figure(caption: str, plot: Figure | Axes) -> Block:
    whole = plot.get_figure(root=True)
    assert whole is not None
    png = io.BytesIO()
    whole.savefig(png, format="png", dpi=110, metadata={"Software": None})
    encoded = base64.b64encode(png.getvalue()).decode()
    return _captioned(caption, f'<img alt="{escape(caption)}" src="data:image/png;base64,{encoded}">')


def section(title: str, blocks: Iterable[Block]) -> Block:
    return Block(f"<section><h2>{escape(title)}</h2>\n{_joined(blocks)}</section>")


def page(title: str, blocks: Iterable[Block]) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style></head>\n"
        f"<body><h1>{escape(title)}</h1>\n{_joined(blocks)}</body></html>\n"
    )


def _joined(blocks: Iterable[Block]) -> str:
    return "\n".join(block.html for block in blocks)


def _captioned(caption: str, html: str) -> Block:
    return Block(f"<figure><figcaption>{escape(caption)}</figcaption>{html}</figure>")


def _cell(value: object) -> str:
    if value is None or value != value:
        return "n/a"
    return f"{value:.3f}" if isinstance(value, float) else escape(str(value))
