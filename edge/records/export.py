"""Reports and photos out of the store. No file or folder is named after a patient."""

from pathlib import Path

from edge.records import documents
from edge.records.private import write_private
from edge.records.record import AnyTest, SkinTest
from edge.records.store import Store
from edge.reports.files import report_files
from edge.reports.report import Report, decoded


def report_of(store: Store, test: AnyTest) -> Report[AnyTest]:
    return Report(test, decoded(store.photos(test)), store.patient(test.patient), store.settings().clinic)


def export_test(store: Store, test: SkinTest, folder: Path) -> None:
    """One version: its reports, its photos, and the record itself."""
    photos = {f"{photo.name.replace(' ', '-')}.jpg": photo.content for photo in store.photos(test)}
    write_private(
        folder, report_files(report_of(store, test)) | photos | {"record.json": documents.dumps(test)}
    )


def export_patient(store: Store, id: str, folder: Path) -> None:
    """Every version of every test."""
    write_private(folder, {"patient.json": documents.dumps(store.patient(id).to_json())})
    for latest in store.history(id):
        for test in store.versions(latest.id):
            draft = "" if test.signature else "-draft"
            export_test(
                store,
                test,
                folder / f"{documents.kind_name(type(test))}-{test.id[:8]}-v{test.version}{draft}",
            )
