"""Reading a prick test from its photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from edge.errors import Notice, SkinreadError
from edge.imaging.grid import Corners
from edge.imaging.paper import TAG_MM
from edge.imaging.photo import PhotoSource
from edge.imaging.quality import advice
from edge.imaging.skin import BodySite, Setup
from edge.inference.bundle import open_bundle
from edge.inference.network import Network
from edge.inference.runtimes import RUNTIMES, choose_runtime, choose_threads
from edge.panels import Panel, PanelSite
from edge.prick.layout import corners_by_photo
from edge.prick.observe import Observed, Sighted, Task, observe
from edge.prick.reading import ModelUsed, Reading, stray_warnings
from edge.prick.rules import DEFAULT_RULE, check_options
from edge.prick.scoring import score_sites
from edge.prick.segment import KIND, NetworkSpec
from edge.prick.site import Observation
from edge.prick.window import Method

DEFAULT_MODEL = "compact"


@dataclass(frozen=True)
class View:
    """A photo with its own scale, and the corner sites of each strip that was marked in it."""

    photo: PhotoSource
    setup: Setup
    corners: Mapping[int, Corners]


class PrickReader:
    """Holds a model. Make one and read many photos with it, from one thread at a time."""

    def __init__(
        self,
        model: str | Path = DEFAULT_MODEL,
        runtime: str | None = None,
        threads: int | None = None,
        precision: str | None = None,
    ) -> None:
        bundle, runtime = open_bundle(model, KIND), choose_runtime(runtime)
        file = RUNTIMES[runtime].file(precision or next(iter(RUNTIMES[runtime].files(bundle.files)), None))
        spec, threads = bundle.spec_as(NetworkSpec), choose_threads(threads)
        network = Network(RUNTIMES[runtime], bundle.read(file), spec.size_offsets.get(file, ()), threads)
        self.method = Method(network, spec)
        self.model = ModelUsed(bundle.name, file, bundle.files[file], runtime, bundle.training["limits"])

    def read(
        self,
        photos: PhotoSource | Sequence[PhotoSource],
        panel: Panel | None = None,
        *,
        corners: Sequence[Corners] = (),
        pen: bool = False,
        rule: str = DEFAULT_RULE,
        age_months: float | None = None,
        body_site: BodySite | None = None,
        arm_mm: float | None = None,
        mm_per_px: float | None = None,
        tag_mm: float = TAG_MM,
    ) -> Reading:
        """Read one test, from one photo or from several of the same patient.

        `corners` has four points for each strip. The other options are those of `skinread prick`.
        """
        paths = [photos] if isinstance(photos, PhotoSource) else list(photos)
        if not paths:
            raise SkinreadError("no-photo", "Give at least one photo.")
        setup = Setup(mm_per_px, tag_mm, body_site, arm_mm, age_months)
        marked = zip(paths, corners_by_photo(panel, corners, len(paths)), strict=True)
        return self.read_views([View(path, setup, own) for path, own in marked], panel, pen, rule, age_months)

    def read_views(
        self, views: Sequence[View], panel: Panel | None, pen: bool, rule: str, age_months: float | None
    ) -> Reading:
        """As `read`, for photos that differ in their scale or in which strips have corners."""
        check_options(rule, age_months)
        method = replace(self.method, pen=pen)
        observed: list[Observed] = []
        for index, view in enumerate(views):
            path, setup, own = view.photo, view.setup, view.corners
            first_number = 1 + sum(len(earlier.wheals) for earlier in observed)
            try:
                observed.append(observe(Task(path, index, first_number, own), panel, setup, method))
            except SkinreadError as error:
                named = str(path) in error.message
                raise error if named else SkinreadError(error.code, f"{path}: {error.message}") from None

        if panel and not panel.names_strips:
            _check_one_strip(observed, panel)
        sighted: dict[PanelSite, list[Sighted]] = {}
        for seen in (seen for photo in observed for seen in photo.sites):
            sighted.setdefault(seen.observation.site, []).append(seen)
        observations = [_own(site, sighted.get(site, ())) for site in (panel.sites if panel else ())]
        scored = score_sites(observations, rule, age_months)
        wheals = tuple(wheal for photo in observed for wheal in photo.wheals)
        return Reading(
            photos=tuple(photo.photo for photo in observed),
            model=self.model,
            method="pen" if pen else "network",
            panel=panel.name if panel else None,
            rule=rule,
            wheals=wheals,
            sites=scored.sites,
            controls=scored.controls if panel else None,
            warnings=(
                *_warnings(observed, observations),
                *stray_warnings(wheals, observations),
                *scored.warnings,
            ),
            observations=tuple(observations),
            age_months=age_months,
        )


def _check_one_strip(observed: Sequence[Observed], panel: Panel) -> None:
    """Such a panel fits any strip, so two strips' wheals would go to the same allergens."""
    strips = {scale.strip for photo in observed if photo.sites for scale in photo.photo.scales[:1]}
    if len(strips - {None}) > 1:
        raise SkinreadError(
            "panel-does-not-fit",
            f"The photos show different strips, and the panel {panel.name} doesn't say what is on which. "
            "Add a strip column to the panel, or read each photo as its own test.",
        )


def _own(site: PanelSite, views: Sequence[Sighted]) -> Observation:
    """A site belongs to the photo that shows it best. The others only check it."""
    if not views:
        return (
            Observation(site, "unreadable", reasons=("not-located",))
            if site.tested
            else Observation(site, "not-tested")
        )
    best, *others = (
        view.observation
        for view in sorted(views, key=lambda view: (view.observation.state == "unreadable", -view.facing))
    )
    if any(other.state != "unreadable" and _disagree(best, other) for other in others):
        return replace(best, reasons=(*best.reasons, "photos-disagree"))
    return best


def _disagree(one: Observation, other: Observation) -> bool:
    (low, high), (other_low, other_high) = (
        seen.size.longest_interval_mm if seen.size else (0, 0) for seen in (one, other)
    )
    return low > other_high or other_low > high


def _warnings(observed: Sequence[Observed], observations: Sequence[Observation]) -> list[Notice]:
    warnings = []
    for index, photo in enumerate(observed):
        faults = [
            seen.reasons[0] for seen in observations if seen.state == "unreadable" and seen.photo == index
        ]
        prefix = f"{Path(photo.photo.file).name}: " if len(observed) > 1 else ""
        warnings += [Notice(n.code, prefix + n.message) for n in (*photo.warnings, *map(advice, faults))]
    if lost := sorted({seen.site.strip for seen in observations if "not-located" in seen.reasons}):
        warnings.append(
            Notice(
                "sites-not-located",
                f"Sites of strip {', '.join(map(str, lost))} weren't found, and are not read. "
                "Use the printed strip or --corners, and give all of the patient's photos together with "
                "--one-test.",
            )
        )
    return list(dict.fromkeys(warnings))
