"""From what was seen at each site to results, reasons for review and warnings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from edge.errors import Notice
from edge.prick.controls import HOLDS, Reference, control_warnings, find_control
from edge.prick.estimate import Estimate, estimate
from edge.prick.foods import food_cutoffs
from edge.prick.rules import DEFAULT_RULE, RULES, call, check_options, meets
from edge.prick.site import Controls, Observation, Result, Site, shown

ALIKE_SITES = 5
ALIKE_WITHIN_MM = 2.0


@dataclass(frozen=True)
class Scored:
    rule: str
    sites: tuple[Site, ...]
    controls: Controls
    warnings: tuple[Notice, ...]


@dataclass(frozen=True)
class _Test:
    """What every site of one test is judged by."""

    rule: str
    age_months: float | None
    histamine: Reference
    saline: Reference

    @property
    def controls(self) -> Controls:
        histamine, saline = self.histamine.verdict, self.saline.verdict
        return Controls(histamine.status == saline.status == "valid", histamine, saline)


def score_sites(
    observations: Iterable[Observation], rule: str = DEFAULT_RULE, age_months: float | None = None
) -> Scored:
    """Score one patient's test. The sites keep their order."""
    check_options(rule, age_months)
    seen = tuple(observations)
    test = _Test(rule, age_months, find_control("histamine", seen), find_control("saline", seen))
    sites = tuple(_score(observation, test) for observation in seen)
    warnings = (*control_warnings(test.controls), *_dermographism(sites, test.controls), *_repeats(sites))
    return Scored(rule, sites, test.controls, warnings if sites else ())


def _score(observation: Observation, test: _Test) -> Site:
    place, size = observation.site, estimate(observation)
    result = call(test.rule, size.best, test.histamine.best, test.saline.best) if size else None
    reasons = observation.reasons
    if size:
        reasons += tuple(
            _control_doubts(place.control, size) if place.control else _doubts(size, result, test)
        )
    if result == "invalid" and "control-failed" not in reasons:
        reasons += ("controls-invalid",)
    wheal = size if observation.state == "measured" else None
    by_diameter, by_area = _histamine_indices(size, test) if size and not place.control else (None, None)
    return Site(
        allergen=place.allergen,
        state=observation.state,
        longest_mm=size.best.longest_mm if size else None,
        perpendicular_mm=size.perpendicular_mm if size else None,
        mean_mm=size.best.mean_mm if size else None,
        area_mm2=size.area_mm2 if size else None,
        result=result,
        review=bool(reasons) or observation.state == "unreadable",
        reasons=tuple(dict.fromkeys(reasons)),
        longest_interval_mm=_interval(wheal.low.longest_mm, wheal.high.longest_mm) if wheal else None,
        mean_interval_mm=_interval(wheal.low.mean_mm, wheal.high.mean_mm) if wheal else None,
        histamine_index_diameter=by_diameter,
        histamine_index_area=by_area,
        pseudopods=observation.pseudopods,
        flare_mm=None if observation.flare_mm is None else shown(observation.flare_mm),
        cutoffs=food_cutoffs(place.allergen, size.best, test.controls, test.age_months) if size else (),
        control=place.control,
        food=place.food,
        row=place.row,
        column=place.column,
        strip=place.strip,
        wheal=observation.wheal,
        photo=observation.photo,
        at_px=observation.at_px,
    )


def _interval(low_mm: float | None, high_mm: float | None) -> tuple[float, float] | None:
    return None if low_mm is None or high_mm is None else (low_mm, high_mm)


def _doubts(size: Estimate, result: Result | None, test: _Test) -> Iterator[str]:
    controls = test.histamine.best, test.saline.best
    if result is None:
        yield "one-diameter"
    if len({meets(test.rule, wheal, *controls) for wheal in (size.low, size.best, size.high)}) > 1:
        yield "near-threshold"
    if {meets(rule, size.best, *controls) for rule in RULES} >= {True, False}:
        yield "rules-disagree"
    others = product(test.histamine.possible, test.saline.possible)
    if any(call(test.rule, size.best, histamine, saline) != result for histamine, saline in others):
        yield "control-doubtful"


def _control_doubts(name: str, size: Estimate) -> Iterator[str]:
    if not HOLDS[name](size.best):
        yield "control-failed"
    if len({HOLDS[name](wheal) for wheal in (size.low, size.best, size.high)}) > 1:
        yield "near-threshold"


def _histamine_indices(size: Estimate, test: _Test) -> tuple[float | None, float | None]:
    histamine = test.histamine.size
    if histamine is None or test.histamine.verdict.status != "valid":
        return None, None
    return _ratio(size.best.mean_mm, histamine.best.mean_mm), _ratio(size.area_mm2, histamine.area_mm2)


def _ratio(part: float | None, whole: float | None) -> float | None:
    return round(part / whole, 2) if part is not None and whole else None


def _dermographism(sites: Sequence[Site], controls: Controls) -> Iterator[Notice]:
    sizes_mm = [site.longest_mm for site in sites if not site.control and site.longest_mm is not None]
    if controls.saline.longest_mm:
        sign = f"Saline raised a wheal of {controls.saline.longest_mm} mm"
    elif (
        len(sizes_mm) >= ALIKE_SITES
        and all(sizes_mm)
        and shown(max(sizes_mm) - min(sizes_mm)) <= ALIKE_WITHIN_MM
    ):
        sign = "Every allergen raised a wheal of about the same size"
    else:
        return
    yield Notice("dermographism", f"{sign}. Check for dermographism, where pricking alone raises wheals.")


def _repeats(sites: Sequence[Site]) -> Iterator[Notice]:
    names = Counter(site.allergen.casefold() for site in sites if site.result and not site.control)
    if repeated := [name for name, count in names.items() if count > 1]:
        yield Notice(
            "repeated-allergen",
            f"Listed more than once, and scored separately: {', '.join(repeated)}. Check the names.",
        )
