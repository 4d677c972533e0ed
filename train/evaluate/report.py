"""The analysis as one HTML file."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from edge.errors import Notice
from edge.prick.reading import ModelUsed
from train.evaluate import plots
from train.evaluate.agreement import LEAST_WHEALS, Agreement
from train.evaluate.analysis import Analysis, Pair
from train.evaluate.methods import AREAS, AS_PAPER, LONGEST, SCALED_AREAS, Method, paired
from train.evaluate.outcomes import Outcome, outcomes
from train.evaluate.performance import Calls
from train.evaluate.rows import Row
from train.evaluate.shapes import DRAWN_PX_PER_MM, DRAWN_SHAPES, REGULAR_DICE, Deviation
from train.evaluate.summary import percent, summary
from train.html_report import Block, figure, note, page, paragraph, section, table
from train.wheal.matching import FOUND_DICE

_MOST_ERRORS = 100
_NO_OUTLINES = "This needs labels with outlines, and the folder has none."


def make_report(
    analysis: Analysis, rows: Sequence[Row], model: ModelUsed, about: str, notices: Sequence[Notice]
) -> str:
    return page(
        "Evaluation of a wheal model",
        [
            paragraph(
                f"{about} Model: {model.name}, {model.file} on {model.runtime}, SHA-256 "
                f"{model.sha256[:12]}. {model.limits}"
            ),
            *(note(notice.message) for notice in notices),
            section("Summary", _summary(analysis)),
            section("Outlines", _outlines(analysis, rows)),
            section("The call at 3 mm", _calls(analysis)),
            section("Longest diameter", _longest(analysis, rows)),
            section("Area", _areas(analysis, rows)),
            section("The paper's scaling", _scaling(analysis, rows)),
            section("Regular and irregular shapes", _shapes(analysis)),
            section("Errors to look at", _errors(analysis, rows)),
        ],
    )


def _summary(analysis: Analysis) -> Iterator[Block]:
    yield table("Brackets hold 95% intervals, from drawing whole patients again.", *summary(analysis))
    yield paragraph(
        "Detection is found ÷ (wheals + false wheals), the paper's equation 1. An outlined wheal is found "
        f"at a Dice of {FOUND_DICE} or more, and one with only a ruler size when the model gives a size for "
        'it. A missed wheal counts as an error wherever a figure doesn\'t say "found only".'
    )


def _outlines(analysis: Analysis, rows: Sequence[Row]) -> Iterator[Block]:
    if not (figures := analysis.segmentation):
        yield paragraph(_NO_OUTLINES)
        return
    yield table(
        "Means over wheals. Segmentation accuracy is the share of rightly classed pixels in the smallest "
        "box round both outlines, and 0 for a miss.",
        ("", "All wheals", "Found only, as in the paper"),
        [
            ("Dice", figures.dice.text(), figures.dice_found.text()),
            ("Segmentation accuracy", figures.accuracy.text(), figures.accuracy_found.text()),
        ],
    )
    longest_mm, dice, found = np.array([(r.outline.longest_mm, r.dice, r.found) for r in rows if r.outline]).T
    yield figure("Each wheal's Dice. A red cross is a miss.", plots.dice_plot(longest_mm, dice, found == 0))


def _calls(analysis: Analysis) -> Iterator[Block]:
    yield paragraph(
        "A site is positive when its longest diameter is 3 mm or more, whatever the controls show. "
        "Negatives are smaller wheals, marked sites with no wheal, and false wheals of 3 mm or more "
        "elsewhere. A site that the model called unreadable is wrong either way. Skin tone is the "
        "individual typology angle (ITA)."
    )
    header = (
        "",
        "Patients",
        "Sensitivity",
        "Specificity",
        "Wrong",
        "Of those, unreadable",
        "Of those, not flagged",
    )
    for reference, result in analysis.against.items():
        groups = (
            {"all": result.at_3_mm}
            | {f"{name} skin": calls for name, calls in result.by_skin_tone.items()}
            | result.by_size
        )
        yield table(
            f"Against the {reference}", header, [(name, *_call_cells(c)) for name, c in groups.items()]
        )
        if present := {name: calls for name, calls in groups.items() if calls.patients}:
            yield figure(
                f"Against the {reference}, with 95% intervals and the number of sites. A hollow dot is one "
                "patient, who gives no interval.",
                plots.calls_plot(present),
            )


def _call_cells(calls: Calls) -> tuple[object, ...]:
    shares = percent(calls.sensitivity), percent(calls.specificity)
    return calls.patients, *shares, calls.wrong, calls.unreadable, calls.wrong_unflagged


def _longest(analysis: Analysis, rows: Sequence[Row]) -> Iterator[Block]:
    yield paragraph(
        "ML is the model. It and the outlines take their millimetres from the same scale, so only the "
        "ruler can show an error of scale."
    )
    yield from _agreement_tables(analysis.longest_mm, "mm")
    yield from _agreement_plots(analysis.longest_mm, rows, LONGEST, "mm")


def _areas(analysis: Analysis, rows: Sequence[Row]) -> Iterator[Block]:
    yield paragraph(
        "The outlines are the paper's AIS. MA1 is a circle of the ruler's mean diameter, and MA2 an "
        "ellipse of its two diameters, so both need a perpendicular diameter. 100 mm² is 1 cm²."
    )
    yield from _agreement_tables(analysis.area_mm2, "mm²")
    yield from _agreement_plots(analysis.area_mm2, rows, AREAS, "mm²")
    if areas := analysis.distributions_mm2:
        count = len(next(iter(areas.values())))
        yield figure(
            f"Cumulative distributions over the {count} wheals that all of these methods have.",
            plots.distribution_plot(areas),
        )


def _scaling(analysis: Analysis, rows: Sequence[Row]) -> Iterator[Block]:
    yield paragraph(
        "The paper takes area = wheal pixels ÷ tag pixels × 900 mm², which leaves out tilt and the arm's "
        "curve. skinread measures on the unwrapped skin. These are the photos that show one whole square tag."
    )
    yield from _agreement_tables(analysis.paper_scaling_mm2, "mm²")
    scalings = [pair for pair in analysis.paper_scaling_mm2 if pair.first == pair.second + AS_PAPER]
    yield from _agreement_plots(scalings, rows, SCALED_AREAS, "mm²")


def _agreement_tables(pairs: Sequence[Pair], unit: str) -> Iterator[Block]:
    named: list[tuple[str, Agreement]] = []
    for pair in pairs:
        name = f"{pair.first} − {pair.second}"
        named += [(name, pair.all)] if pair.all else []
        named += [(f"{name}, found only", pair.found)] if pair.found and pair.found is not pair.all else []
    if not named:
        yield paragraph(f"Fewer than {LEAST_WHEALS} wheals have both sizes, so there is nothing to compare.")
        return
    yield table(
        f"Bland-Altman, in {unit}. The limits are the bias ± 1.96 SD. The trend is the slope of the "
        "difference against the mean.",
        ("", "Wheals", "Bias", "Lower limit", "Upper limit", "Trend"),
        [
            (name, a.wheals, *(e.text(2) for e in (a.bias, a.lower_limit, a.upper_limit, a.trend)))
            for name, a in named
        ],
    )
    yield table(
        "Correlation, the line first = slope × second + intercept, and paired Wilcoxon tests. A patient's "
        "wheals are not independent, so trust the test by patient.",
        ("", "Pearson r", "Slope", "Intercept", "p by wheal, as in the paper", "p by patient"),
        [
            (name, a.pearson.text(), a.slope, a.intercept, _p(a.wilcoxon_p), _p(a.wilcoxon_by_patient_p))
            for name, a in named
        ],
    )


def _p(value: float) -> object:
    return "< 0.001" if value < 0.001 else value


def _agreement_plots(
    pairs: Sequence[Pair], rows: Sequence[Row], methods: Mapping[str, Method], unit: str
) -> Iterator[Block]:
    shown = [(paired(rows, methods, pair.first, pair.second), pair.all) for pair in pairs if pair.all]
    for start in range(0, len(shown), 3):
        yield figure(
            "Above: the sizes, with the line of equality. Below: Bland-Altman, with the bias and limits. A "
            "red cross is a miss.",
            plots.agreement_plot(shown[start : start + 3], unit),
        )


def _shapes(analysis: Analysis) -> Iterator[Block]:
    if any(analysis.shapes.values()):
        yield from _deviations(
            "This folder's wheals: each area against that inside the outline. A regular outline has no "
            f"pseudopod, and a Dice of {REGULAR_DICE} or more with its best ellipse.",
            analysis.shapes,
        )
    yield from _deviations(
        f"Drawn shapes, not wheals: {DRAWN_SHAPES} of each kind at {DRAWN_PX_PER_MM:g} pixels per mm, "
        "against their exact sizes. This is the paper's test of geometry, and is the same for every folder "
        "and model.",
        analysis.drawn_shapes,
    )


def _deviations(caption: str, groups: Mapping[str, Mapping[str, Deviation]]) -> Iterator[Block]:
    yield table(
        caption,
        ("Shape", "Method", "Count", "Mean deviation %", "SD", "Largest", "Bias %"),
        [
            (
                shape,
                name,
                d.count,
                *(None if np.isnan(v) else f"{v:.1f}" for v in (d.mean, d.sd, d.largest, d.bias)),
            )
            for shape, methods in groups.items()
            for name, d in methods.items()
        ],
    )
    yield figure(
        "The same deviations, with their sign.", plots.deviation_plot({k: v for k, v in groups.items() if v})
    )


def _errors(analysis: Analysis, rows: Sequence[Row]) -> Iterator[Block]:
    for reference in analysis.against:
        errors = [(kind, o) for o in outcomes(rows, reference) if (kind := _error(o))]
        errors.sort(key=lambda error: -abs(error[1].true_mm - error[1].model_mm))
        yield table(
            f"Against the {reference}: {len(errors)}, largest first. Up to {_MOST_ERRORS} are shown, and "
            "evaluation.json has every row.",
            ("Photo", "At x,y", "Error", "Reference mm", "Model mm", "Flagged for review"),
            [
                (
                    o.row.photo,
                    o.row.at_px and "{:.0f},{:.0f}".format(*o.row.at_px),
                    kind,
                    f"{o.true_mm:.1f}",
                    None if o.row.unreadable else f"{o.model_mm:.1f}",
                    "yes" if o.row.review else "no",
                )
                for kind, o in errors[:_MOST_ERRORS]
            ],
        )


def _error(outcome: Outcome) -> str | None:
    errors = {
        "unreadable": outcome.row.unreadable,
        "missed": outcome.true_mm and not outcome.found,
        "false wheal": outcome.false,
        "wrong side of 3 mm": not outcome.right,
    }
    return next((name for name, holds in errors.items() if holds), None)
