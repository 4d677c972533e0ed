"""features.csv: one row for each chamber at each reading, which `train patch` takes once it is graded."""

from collections.abc import Iterator

from edge.patch.columns import SOURCE_COLUMN, change_name
from edge.patch.features import FEATURES, PHOTO_SOURCE
from edge.patch.reading import PatchReading

_MEASURED = (*FEATURES, *map(change_name, FEATURES))
HEADER = (
    "patient",
    "site",
    "allergen",
    "strip",
    "row",
    "column",
    "hours",
    "grade",
    "state",
    SOURCE_COLUMN,
    *_MEASURED,
)


def feature_rows(reading: PatchReading, patient: str | None = None) -> Iterator[list[object]]:
    """Rows under `HEADER`. The default patient code stays the same when later readings are added."""
    patient = patient or f"photo-{reading.photos[0].fingerprint[:10]}"
    for site in reading.sites:
        place = site.place
        key = f"s{place.strip}c{place.column}r{place.row}"
        for index, visit in enumerate(site.visits):
            grade = "NT" if visit.state == "not-tested" else site.grade if index == site.decided_by else None
            values = (visit.features or {}) | (visit.change or {})
            where = [patient, key, place.allergen, place.strip, place.row, place.column]
            yield [*where, visit.hours, grade, visit.state, PHOTO_SOURCE, *map(values.get, _MEASURED)]
