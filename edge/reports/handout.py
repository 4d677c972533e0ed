"""The patient's page, in plain words. It lists only what a clinician has signed."""

from collections.abc import Iterator

from edge.errors import SkinreadError
from edge.records.grading import POSITIVE, final_grade, is_complete
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.reports import pdf, wording
from edge.reports.report import Report

Section = tuple[str, list[str]]
_POSITIVE, _NEGATIVE, _OPEN = "Your skin reacted to", "No reaction was found to", "No clear result for"
_NEXT = "What this means"
_RELEVANCE = {
    "current": "probably linked to your skin trouble now",
    "past": "linked to skin trouble in the past",
    "unknown": "no link to your skin trouble is known",
    None: "",
}


def handout_pdf(report: Report[SkinTest]) -> bytes:
    test = report.test
    if not test.signature:
        raise SkinreadError("not-signed", "The patient's page lists confirmed results. Sign the test first.")
    when = (test.applied if isinstance(test, PatchTest) else test.started) or test.signature.at
    story = pdf.heading(
        report, f"Your {wording.title(test).lower()}", [("Date", f"{when:%Y-%m-%d}")], size=10
    )
    for title, items in _prick(test) if isinstance(test, PrickTest) else _patch(test):
        if not items:
            continue
        story += [pdf.gap(4), pdf.lines(pdf.span(title, True), size=13), pdf.gap(1.5)]
        for text in items if title in (_POSITIVE, _NEXT) else [", ".join(items)]:
            story += [
                pdf.lines(
                    f"• {text}" if title == _POSITIVE else text, size=12 if title == _POSITIVE else 10.5
                ),
                pdf.gap(1.5),
            ]
    return pdf.build(report, story)


def _prick(test: PrickTest) -> Iterator[Section]:
    sites = [site for site in test.reading.sites if not site.control]

    def named(*results: str | None) -> list[str]:
        return list(
            dict.fromkeys(s.allergen for s in sites if s.result in results and s.state != "not-tested")
        )

    positive, unclear, controls = named("positive"), named("invalid", None), test.reading.controls
    yield _POSITIVE, positive
    yield _OPEN, [name for name in unclear if name not in positive]
    yield _NEGATIVE, [name for name in named("negative") if name not in positive + unclear]
    yield "Not tested", [site.allergen for site in sites if site.state == "not-tested"]
    failed = "The check drops showed that this test did not work as it should. It may need to be repeated."
    yield (
        _NEXT,
        [
            *([] if controls and controls.valid else [failed]),
            "A reaction means that your body recognises that substance. It does not always cause symptoms, "
            "and its size does not tell how strong they would be.",
            "A skin test can miss something. If a food or anything else has made you ill, keep away from it "
            "until you have talked to your doctor.",
            "Your doctor reads these results together with your symptoms. Ask before you change your diet or "
            "your medicines.",
        ],
    )


def _patch(test: PatchTest) -> Iterator[Section]:
    graded = [(site.allergen, final_grade(test, index), index) for index, site in enumerate(test.panel.sites)]
    complete, positive = is_complete(test), {name for name, grade, _ in graded if grade in POSITIVE}

    def named(*grades: str | None) -> list[str]:
        return [name for name, grade, _ in graded if grade in grades and name not in positive]

    yield (
        _POSITIVE,
        [f"{name}: {_RELEVANCE[test.relevance[i]]}" for name, grade, i in graded if grade in POSITIVE],
    )
    yield _OPEN, named("?+", None) if complete else named("?+", None, "-")
    yield "Only irritation was seen with", named("IR")
    yield _NEGATIVE, [name for name in named("-") if complete and name not in named("?+", None, "IR")]
    yield "Not tested", named("NT")
    yield (
        _NEXT,
        [
            *([] if complete else ["The test is not finished: it needs another reading, on day 3 or later."]),
            "Where your skin reacted, contact with that substance can cause a rash. Look for its name on "
            "labels, and ask your doctor about its other names and how to avoid it.",
            "Some reactions come late, a week or more after the test. If a new red or itchy patch appears "
            "on your back, photograph it and tell the clinic.",
        ],
    )
