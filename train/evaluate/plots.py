"""The report's plots."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from train.evaluate.agreement import Agreement, Paired
from train.evaluate.performance import Calls
from train.evaluate.shapes import Deviation
from train.html_report import new_plot

_BLUE, _RED, _GREY = "#1f6fb2", "#c8401e", "#6b7683"


def _panels(rows: int, columns: int, height_inches: float = 3.1) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(max(3.2 * columns, 8), height_inches * rows), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False).ravel())
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _dots(axes: Axes, x: np.ndarray, y: np.ndarray, missed: np.ndarray) -> None:
    axes.plot(x[~missed], y[~missed], "o", color=_BLUE, markersize=3.5, alpha=0.6)
    axes.plot(x[missed], y[missed], "x", color=_RED)


def agreement_plot(pairs: Sequence[tuple[Paired, Agreement]], unit: str) -> Figure:
    """For each pair, a scatter plot above its Bland-Altman plot."""
    figure, panels = _panels(2, len(pairs))
    for (sizes, agreed), scatter, bland in zip(pairs, panels, panels[len(pairs) :], strict=False):
        first, second = sizes.names
        _dots(scatter, sizes.second, sizes.first, sizes.missed)
        scatter.axline((0, 0), slope=1, color=_GREY, linewidth=0.8)
        title = "" if np.isnan(agreed.pearson.value) else f"r = {agreed.pearson.value:.3f}, "
        scatter.set(
            xlabel=f"{second} ({unit})", ylabel=f"{first} ({unit})", title=f"{title}n = {agreed.wheals}"
        )
        _dots(bland, (sizes.first + sizes.second) / 2, sizes.first - sizes.second, sizes.missed)
        for line, style in ((agreed.bias, "-"), (agreed.lower_limit, "--"), (agreed.upper_limit, "--")):
            bland.axhline(line.value, color=_GREY, linestyle=style, linewidth=1)
        bland.set(xlabel=f"mean of the two ({unit})", ylabel=f"difference ({unit})")
    return figure


def distribution_plot(areas: Mapping[str, Sequence[float]]) -> Axes:
    axes = new_plot()
    for (name, values), style in zip(areas.items(), ("-", "--", "-.", ":"), strict=False):
        axes.ecdf(values, label=name, linestyle=style)
    axes.set(xlabel="area (mm²)", ylabel="share of wheals up to this area")
    axes.legend(frameon=False, loc="lower right")
    return axes


def dice_plot(longest_mm: np.ndarray, dice: np.ndarray, missed: np.ndarray) -> Axes:
    axes = new_plot(height_inches=3.2)
    _dots(axes, longest_mm, dice, missed)
    axes.set(xlabel="the outline's longest diameter (mm)", ylabel="Dice", ylim=(-0.04, 1.04))
    return axes


def calls_plot(groups: Mapping[str, Calls]) -> Figure:
    figure, panels = _panels(1, 2, 0.9 + 0.27 * len(groups))
    for axes, name in zip(panels, ("sensitivity", "specificity"), strict=True):
        shares = {group: share for group, calls in groups.items() if (share := getattr(calls, name)).total}
        for place, share in enumerate(shares.values()):
            axes.hlines(place, 100 * share.low, 100 * share.high, color=_BLUE)
            axes.plot(
                100 * share.value,
                place,
                "o",
                color=_BLUE,
                fillstyle="none" if np.isnan(share.low) else "full",
            )
        axes.set_yticks(range(len(shares)), [f"{group} ({share.total})" for group, share in shares.items()])
        axes.set(xlabel=f"{name} (%)", xlim=(-3, 103), ylim=(len(shares), -1))
        axes.grid(axis="x", color="#e1e6ec")
    return figure


def deviation_plot(groups: Mapping[str, Mapping[str, Deviation]]) -> Figure:
    figure, panels = _panels(1, len(groups), 2.8)
    for axes, (name, methods) in zip(panels, groups.items(), strict=True):
        if axes is not panels[0]:
            axes.sharex(panels[0])
        percents = [deviation.percents for deviation in methods.values()]
        axes.boxplot(
            percents, tick_labels=list(methods), orientation="horizontal", flierprops={"markersize": 3}
        )
        axes.axvline(0, color=_GREY, linewidth=0.8)
        axes.set(title=name, xlabel="deviation (%)")
        axes.invert_yaxis()
    return figure
