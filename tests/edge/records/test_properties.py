"""A random day's work, after each step of which the store must equal a plain dictionary of it."""

import random

import pytest

from edge.errors import SkinreadError
from edge.prick.corrections import ruler
from edge.records import signing

NAMES = ("Zoë O'Neil", "李 明", "Łukasz %_", 'Robert"); --', "محمد علي")


class Day:
    def __init__(self, clinic, rng):
        self.clinic, self.rng = clinic, rng
        self.patients, self.versions, self.outdated = {clinic.patient.id: clinic.patient}, {}, []

    def _latest(self, signed):
        tests = [kept[-1] for kept in self.versions.values() if bool(kept[-1].signature) == signed]
        return self.clinic.store.test(self.rng.choice(tests).id) if tests else None

    def _keep(self, saved, before=None):
        kept = [one for one in self.versions.get(saved.id, []) if one.signature]
        self.versions[saved.id] = [*kept, saved]
        self.outdated += [before] if before else []

    def admit(self):
        patient = self.clinic.store.add_patient(
            self.rng.choice(NAMES), number=f"{self.rng.getrandbits(40):020}"
        )
        self.patients[patient.id] = patient

    def erase(self):
        if len(self.patients) > 1:
            gone = self.patients.pop(self.rng.choice(list(self.patients)))
            self.clinic.store.erase_patient(gone.id)
            self.versions = {id: kept for id, kept in self.versions.items() if kept[0].patient != gone.id}

    def prick(self):
        sizes_mm = {site: self.rng.randint(10, 200) / 10 for site in self.rng.sample(range(10), 3)}
        patient = self.rng.choice(list(self.patients.values()))
        self._keep(self.clinic.store.save(self.clinic.typed(sizes_mm, patient=patient)))

    def correct(self):
        if draft := self._latest(signed=False):
            size_mm = self.rng.randint(10, 200) / 10
            corrected = self.clinic.correct(draft, ruler(self.rng.randrange(10), size_mm, size_mm))
            self._keep(self.clinic.store.save(corrected), draft)

    def sign(self):
        if draft := self._latest(signed=False):
            self._keep(self.clinic.signed(draft), draft)

    def amend(self):
        if signed := self._latest(signed=True):
            self._keep(self.clinic.store.save(signing.amend(signed, "misread")), signed)

    def discard(self):
        if draft := self._latest(signed=False):
            self.clinic.store.discard(draft)
            self.outdated.append(draft)
            self.versions[draft.id].pop()
            self.versions = {id: kept for id, kept in self.versions.items() if kept}

    def save_an_outdated_copy(self):
        if self.outdated:
            with pytest.raises(SkinreadError):
                self.clinic.store.save(self.rng.choice(self.outdated))

    def restart(self):
        self.clinic.store.close()
        self.clinic.store = self.clinic.open()

    def check(self):
        store = self.clinic.store
        assert {patient.id: patient for patient in store.search()} == self.patients
        assert store.ids("").keys() == self.patients.keys() | self.versions.keys()
        for id, kept in self.versions.items():
            assert list(map(content, store.versions(id))) == list(map(content, kept))
        drafts = {id for id, kept in self.versions.items() if not kept[-1].signature}
        assert {test.id for test in store.active()} == drafts


def content(test):
    """All but the count of saves, which a test's versions share."""
    return vars(test) | {"revision": None}


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_lost_mixed_or_overwritten_in_any_order_of_work(clinic, seed):
    day = Day(clinic, random.Random(seed))
    steps = [day.admit, day.erase, day.discard, day.restart, day.prick]
    steps += 2 * [day.prick, day.correct, day.sign, day.amend, day.save_an_outdated_copy]
    for step in day.rng.choices(steps, k=40):
        clinic.wait(minutes=1)
        step()
        day.check()
    assert clinic.store.check() == len(day.versions)
