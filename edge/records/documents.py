"""The stored form of a record: JSON with the keys listed here, and no others.

These lists are the format, and the classes are only today's way of holding it. A key is never dropped or
given a new meaning. A new key needs a default for the documents that lack it, and a new `FORMAT`, so that an
older release refuses the store instead of losing the key. Results are stored as they were signed, and never
recomputed when they are read back.
"""

import json
from collections.abc import Callable
from datetime import date, datetime
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from edge.errors import Notice
from edge.imaging.skin import Setup
from edge.panels import Panel, PanelSite
from edge.patch import reading as patch
from edge.prick import reading as prick
from edge.prick import site
from edge.prick.corrections import Correction
from edge.records import record
from edge.records.patient import Patient
from edge.records.settings import Settings

FORMAT = 1
TEST_KINDS: dict[str, type[record.SkinTest]] = {"prick": record.PrickTest, "patch": record.PatchTest}

_TEST = (
    "id patient started panel medicines materials note captures stale simulated version amendment signature "
    "revision"
)
KEYS: dict[type, str] = {
    Patient: "id name born number training_key",
    Settings: "clinic staff rule tag_mm tag_checked read_minutes read_days prick_panels patch_panels "
    "prick_model patch_model lock_minutes backup_days",
    Panel: "name sites names_strips confirm",
    PanelSite: "allergen row column strip food tested",
    Notice: "code message",
    record.Capture: "id name taken time_from fingerprint mm_per_px marked",
    record.Marked: "strip corners_px",
    record.Signature: "by at",
    # Prick tests
    record.PrickTest: f"{_TEST} machine reading corrections recheck setup pen timers read_minutes",
    record.Timer: "side strips started",
    Setup: "mm_per_px tag_mm body_site arm_mm age_months",
    Correction: "action sites photo outline_px longest_mm perpendicular_mm at",
    prick.Reading: "photos model method panel rule wheals sites controls warnings observations age_months",
    prick.PhotoRead: "file size_px scales",
    prick.Scale: "source strip mirrored px_per_mm curve arm_mm paper_px arm_edges_px projection "
    "curvature_per_mm",
    prick.ModelUsed: "name file sha256 runtime limits",
    prick.Wheal: "number photo longest_mm perpendicular_mm mean_mm area_mm2 longest_interval_mm pseudopods "
    "flare_mm reasons longest_px perpendicular_px outline_px",
    site.Observation: "site state size reasons pseudopods flare_mm wheal photo at_px longest_only_mm",
    site.Size: "longest_mm perpendicular_mm area_mm2 longest_interval_mm mean_interval_mm",
    site.Site: "allergen state longest_mm perpendicular_mm mean_mm area_mm2 result review reasons "
    "longest_interval_mm mean_interval_mm histamine_index_diameter histamine_index_area pseudopods flare_mm "
    "cutoffs control food row column strip wheal photo at_px",
    site.CutOff: "cutoff_mm diameter meaning study ages reached",
    site.Controls: "valid histamine saline",
    site.Control: "status longest_mm mean_mm doubtful",
    # Patch tests
    record.PatchTest: f"{_TEST} relevance applied removed lifted read_days days tag_mm reading",
    record.PatchDay: "hours at findings capture",
    record.Finding: "raised grade",
    patch.PatchReading: "file photos model panel sites warnings",
    patch.PatchPhoto: "file hours size_px fingerprint colour_corrected strips",
    patch.StripSeen: "strip placement corners_px",
    patch.PatchModelUsed: "name sha256 runtime source simulated meaning standard_threshold "
    "screening_thresholds",
    patch.PatchSite: "place visits decided_by reasons grade",
    patch.Place: "allergen strip row column patient line",
    patch.Visit: "hours state reasons photo at_px radius_px features change forest score band probability "
    "trend baseline drivers",
    patch.Driver: "feature value contribution",
}

_Value = TypeVar("_Value")


def dumps(value: object) -> bytes:
    return json.dumps(value, default=_plain, allow_nan=False, separators=(",", ":")).encode()


def loads(kind: type[_Value], document: bytes) -> _Value:
    return build(kind, json.loads(document))


def build(kind: type[_Value], plain: object) -> _Value:
    hint: Any = kind
    value: _Value = _builder(hint)(plain)
    return value


def kind_name(kind: type) -> str:
    return next(name for name, known in TEST_KINDS.items() if known is kind)


def _plain(value: Any) -> object:
    if isinstance(value, date):
        return value.isoformat()
    if type(value) not in KEYS:
        return value.item()  # a NumPy scalar
    return {key: getattr(value, key) for key in KEYS[type(value)].split()}


@cache
def _builder(hint: Any) -> Callable[[Any], Any]:
    """What turns parsed JSON into a value of this type."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint in (date, datetime):
        return hint.fromisoformat  # type: ignore[no-any-return]
    if hint in KEYS:
        hints = get_type_hints(hint)
        fields = {key: _builder(hints[key]) for key in KEYS[hint].split()}
        return lambda plain: hint(**{key: fields[key](value) for key, value in plain.items()})
    if origin in (UnionType, Union):
        (present,) = (_builder(part) for part in parts if part is not NoneType)
        return lambda plain: None if plain is None else present(plain)
    if origin is tuple:  # every stored tuple holds one type
        item = _builder(parts[0])
        return tuple if item is _same else lambda plain: tuple(map(item, plain))
    if origin in (dict, Literal) or hint in (str, int, float, bool):
        return _same
    raise TypeError(f"{hint} has no stored form. List its keys in KEYS.")


def _same(plain: Any) -> Any:
    return plain
