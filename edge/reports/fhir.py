"""A test as a FHIR R4 bundle. Its ids come from the test's, so an amendment keeps them."""

import base64
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from uuid import UUID, uuid5

from edge.panels import PanelSite
from edge.prick.rules import MEAN_RULES
from edge.records.grading import GRADES, POSITIVE, deciding_days, final_grade, is_complete, is_valid
from edge.records.patch import machine_visit
from edge.records.record import PatchDay, PatchTest, PrickTest, SkinTest
from edge.records.signing import notices, status
from edge.records.timers import minutes_to_reading, read_at, timer_of
from edge.reports import wording
from edge.reports.report import Report
from edge.reports.sites_text import SENSITISATION, controls_text, rule_text

Json = dict[str, Any]
_NAMESPACE = UUID("6f1d2a52-3f0b-4c57-9a54-0c5b1e7a9d31")
LOCAL = "urn:skinread:fhir"
_SNOMED, _UCUM = "http://snomed.info/sct", "http://unitsofmeasure.org"
_HL7 = "http://terminology.hl7.org/CodeSystem"
_STATUS = {"draft": "preliminary", "signed": "final", "amended": "amended"}
_PRICK_TEST, _PATCH_TEST = "37968009", "41778007"
_FOREARMS = {"left": "66480008", "right": "64262003"}
_CALLS = {"positive": "POS", "negative": "NEG"}


def fhir_bundle(report: Report[SkinTest], pdf: bytes | None = None) -> Json:
    test = report.test
    parties = _parties(report)
    links = {key: _reference(resource) for key, resource in parties.items()}
    shared = {
        "status": _STATUS[status(test)],
        "subject": links.get("subject"),
        "issued": test.signature and _time(test.signature.at),
    }
    observations = [
        _resource("Observation", test.id, key)
        | shared
        | {"performer": [links.get("signer")]}
        | own
        | {"device": links.get("device") if own.get("device") else None}
        for key, own in (_prick_sites(test) if isinstance(test, PrickTest) else _patch_sites(test))
    ]
    conclusion = [*[wording.SIMULATED] * report.simulated, wording.signed_text(test), *_conclusion(test)]
    conclusion += [f"Medicines: {wording.medicines_text(test)}.", test.materials, test.note]
    conclusion += [*(notice.message for notice in notices(test)), wording.model_text(test)]
    began = test.applied if isinstance(test, PatchTest) else test.started
    diagnostic = _resource("DiagnosticReport", test.id) | shared
    diagnostic |= {
        "identifier": [{"system": f"{LOCAL}:test", "value": test.id}],
        "code": _concept(
            _SNOMED, _PRICK_TEST if isinstance(test, PrickTest) else _PATCH_TEST, wording.title(test)
        ),
        "effectiveDateTime": _time(began or min((capture.taken for capture in test.captures), default=None)),
        "resultsInterpreter": [links.get("signer")],
        "result": list(map(_reference, observations)),
        "conclusion": " ".join(filter(None, conclusion)),
        "presentedForm": [pdf and {"contentType": "application/pdf", "data": base64.b64encode(pdf).decode()}],
    }
    test_data = (
        {"security": [{"system": f"{_HL7}/v3-ActReason", "code": "HTEST"}]} if report.simulated else None
    )
    entries = [
        {"fullUrl": _reference(resource)["reference"], "resource": resource | {"meta": test_data}}
        for resource in (diagnostic, *parties.values(), *observations)
    ]
    bundle: Json = _pruned(
        _resource("Bundle", test.id, test.version) | {"type": "collection", "entry": entries}
    )
    return bundle


def _resource(kind: str, *key: object) -> Json:
    return {"resourceType": kind, "id": str(uuid5(_NAMESPACE, "/".join(map(str, (kind, *key)))))}


def _reference(resource: Json) -> Json:
    return {"reference": f"urn:uuid:{resource['id']}"}


def _time(at: datetime | None) -> str | None:
    return at.isoformat(timespec="seconds") if at else None


def _concept(system: str, code: str, text: str | None = None) -> Json:
    return {"coding": [{"system": system, "code": code}], "text": text}


def _local(code: str, text: str | None = None) -> Json:
    return _concept(f"{LOCAL}:measure", code, text or code.replace("-", " "))


def _quantity(value: float | None, unit: str) -> Json | None:
    return None if value is None else {"value": value, "unit": unit, "system": _UCUM, "code": unit}


def _component(code: str, value: object, unit: str | None = None) -> Json | None:
    if value is None:
        return None
    if unit and isinstance(value, int | float):
        return {"code": _local(code), "valueQuantity": _quantity(value, unit)}
    return {"code": _local(code), "valueBoolean" if isinstance(value, bool) else "valueString": value}


def _absent(code: str, text: str) -> Json:
    return {"dataAbsentReason": _concept(f"{_HL7}/data-absent-reason", code, text)}


def _interpretation(code: str | None) -> Json:
    return {"interpretation": [code and _concept(f"{_HL7}/v3-ObservationInterpretation", code)]}


def _pruned(value: Any) -> Any:
    """FHIR allows no null and nothing empty."""
    if isinstance(value, dict):
        return {key: kept for key, item in value.items() if (kept := _pruned(item)) not in (None, "", [], {})}
    if isinstance(value, list):
        return [kept for item in value if (kept := _pruned(item)) not in (None, "", [], {})]
    return value


def _parties(report: Report[SkinTest]) -> dict[str, Json]:
    test, patient, parties = report.test, report.patient, {}
    if patient:
        parties["subject"] = _resource("Patient", patient.id) | {
            "identifier": [{"system": f"{LOCAL}:patient", "value": patient.id}, {"value": patient.number}],
            "name": [{"text": patient.name}],
            "birthDate": patient.born and patient.born.isoformat(),
        }
    if signature := test.signature:
        parties["signer"] = _resource("Practitioner", report.clinic, signature.by) | {
            "name": [{"text": signature.by}]
        }
    if test.reading and (model := test.reading.model).sha256:
        parties["device"] = _resource("Device", model.sha256) | {
            "deviceName": [{"name": f"skinread {model.name}", "type": "model-name"}],
            "version": [{"value": model.sha256}],
        }
    return parties


def _conclusion(test: SkinTest) -> Iterator[str]:
    if isinstance(test, PatchTest):
        yield from (
            f"{site.allergen}: {wording.grade_text(test, i)}."
            for i, site in enumerate(test.panel.sites)
            if final_grade(test, i) != "-"
        )
    elif test.reading.controls:
        yield f"Rule: {rule_text(test.reading.rule)}. Controls: {controls_text(test.reading.controls)}"
        yield SENSITISATION


def _place(site: PanelSite) -> tuple[str, list[Json | None]]:
    position = f"strip {site.strip}, column {site.column}, row {site.row}"
    return position, [_component("allergen", site.allergen), _component("position", position)]


def _sizes(measured: Any) -> list[Json | None]:
    return [
        _component("wheal-longest", measured.longest_mm, "mm"),
        _component("wheal-perpendicular", measured.perpendicular_mm, "mm"),
        _component("wheal-mean", measured.mean_mm, "mm"),
        _component("wheal-area", measured.area_mm2, "mm2"),
        _component("flare-longest", measured.flare_mm, "mm"),
    ]


def _prick_sites(test: PrickTest) -> Iterator[tuple[str, Json]]:
    reading = test.reading
    diameter = "mean" if reading.rule in MEAN_RULES else "longest"
    for index, site in enumerate(reading.sites):
        key, components = _place(test.panel.sites[index])
        timer, deciding_mm = timer_of(test, index), getattr(site, f"{diameter}_mm")
        notes = [wording.correction_text(test, index), wording.prick_notes(test, index)]
        notes += ["Needs review."] * wording.needs_review(test, index)
        observation = {
            "code": _local("wheal-diameter", f"{site.allergen}: wheal, {diameter} diameter"),
            "effectiveDateTime": _time(read_at(test, index)),
            "method": _concept(_SNOMED, _PRICK_TEST),
            "bodySite": timer
            and (
                _concept(_SNOMED, _FOREARMS[timer.side], f"{timer.side} forearm")
                if timer.side in _FOREARMS
                else {"text": timer.side}
            ),
            "device": site.photo is not None and not notes[0].startswith("ruler"),
            "note": [{"text": text} for text in notes],
            "component": [
                *components,
                *_sizes(site),
                _component("minutes", minutes_to_reading(test, index), "min"),
            ],
        }
        if deciding_mm is None:
            observation |= _absent(
                "not-performed" if site.state == "not-tested" else "error", wording.result_text(site)
            )
        else:
            observation |= {"valueQuantity": _quantity(deciding_mm, "mm")} | _interpretation(
                _CALLS.get(site.result or "")
            )
        yield key, observation
    for wheal in () if reading.sites else reading.wheals:
        code = _local("wheal-diameter", f"wheal {wheal.number}, of no named allergen: longest diameter")
        value = _quantity(wheal.longest_mm, "mm")
        yield (
            f"wheal {wheal.number}",
            {"code": code, "valueQuantity": value, "device": True, "component": _sizes(wheal)},
        )


def _graded(test: PatchTest, index: int, grade: str | None, conclusive: bool) -> Json:
    """Doubtful and irritant are neither positive nor negative, and an early reading is never negative."""
    if index in test.lifted:
        return _absent("error", wording.grade_text(test, index))
    if grade == "NT" or not is_valid(test, index):
        return _absent("not-performed", "not tested")
    if grade is None:
        return _absent("unknown", "not graded by a clinician")
    meaning = next(meaning for known, meaning in GRADES.items() if known == grade)
    value = _concept(f"{LOCAL}:icdrg", meaning.replace(" ", "-"), f"{meaning} ({grade})")
    call = "POS" if grade in POSITIVE else "NEG" if grade == "-" and conclusive else None
    return {"valueCodeableConcept": value} | _interpretation(call)


def _patch_sites(test: PatchTest) -> Iterator[tuple[str, Json]]:
    complete = is_complete(test)
    for index, site in enumerate(test.panel.sites):
        (key, components), grade = _place(site), final_grade(test, index)
        relevance = _component("relevance", test.relevance[index] if grade in POSITIVE else None)
        final = {
            "code": _local("patch-final-grade", f"{site.allergen}: final ICDRG grade"),
            "effectiveDateTime": _time(test.days[-1].at if test.days else None),
            "method": _concept(_SNOMED, _PATCH_TEST),
            "component": [*components, relevance],
        }
        yield key, final | _graded(test, index, grade, complete)
        for day in test.days:
            conclusive = complete and day in deciding_days(test) and grade == "-"
            yield (
                f"{key}, {day.hours if day.at is None else day.day}",
                _patch_day(test, index, day) | _graded(test, index, day.findings[index].grade, conclusive),
            )


def _patch_day(test: PatchTest, index: int, day: PatchDay) -> Json:
    site, visit = test.panel.sites[index], machine_visit(test, index, day)
    components = [
        *_place(site)[1],
        _component("hours", day.hours, "h"),
        _component("raised", day.findings[index].raised),
    ]
    notes = [wording.patch_notes(wording.visit_reasons(test, index, visit))] if visit else []
    if test.reading and visit and visit.score is not None:
        notes.append(f"Machine score: {wording.model_limits(test.reading)}")
        components += [
            _component("machine-score", round(visit.score, 4), "1"),
            _component("machine-trend", visit.trend),
        ]
    return {
        "code": _local("patch-grade", f"{site.allergen}: ICDRG grade on day {day.day}"),
        "effectiveDateTime": _time(day.at),
        "method": _concept(_SNOMED, _PATCH_TEST),
        "device": bool(visit),
        "note": [{"text": text} for text in notes],
        "component": components,
    }
