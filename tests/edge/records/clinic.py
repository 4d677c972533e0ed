"""A clinic's day for tests: a clock that moves when it is told to, and tests at each stage."""

from datetime import date, datetime, timedelta, timezone
from functools import cache

import numpy as np

from edge import PatchReader, load_panel, load_patch_panel
from edge.imaging.photo import PhotoBytes
from edge.panels import Panel
from edge.prick.corrections import Correction, ruler
from edge.records import grading, patch, prick, review, signing, timers
from edge.records.photos import set_corners, take_photo
from edge.records.record import edit
from edge.records.store import Store, create_store

START = datetime(2026, 3, 2, 9, 0, tzinfo=timezone(timedelta(hours=1)))
PASSPHRASE = "four plain example words"
NAME, BORN, NUMBER, SIGNER = "Example Patient", date(2014, 2, 3), "0012345", "Example Signer"
PATCH_PANEL = Panel("ten", load_patch_panel("european-baseline").sites[:10])
ALLERGIC, IRRITANT, LIFTED = (1, 8), 4, 9


class Clinic:
    def __init__(self, folder):
        self.at, self.folder = START, folder
        self.code = create_store(folder, PASSPHRASE, cost=4)
        self.store = self.open()
        self.patient = self.store.add_patient(NAME, BORN, NUMBER)

    def open(self, secret=PASSPHRASE):
        return Store(self.folder, secret, lambda: self.at)

    def wait(self, **time):
        self.at += timedelta(**time)
        return self.at

    def pricked(self, panel="common-foods", patient=None):
        panel = load_panel(panel) if isinstance(panel, str) else panel
        test = prick.start(patient or self.patient, panel, self.store.settings(), at=self.at)
        return self.store.save(edit(timers.start_timer(test, "left", at=self.at), medicines=()))

    def photographed(self, test, path, reader=None, minutes=16):
        photo = take_photo(path, self.wait(minutes=minutes))
        test = self.store.save(prick.add_photo(test, photo), photo)
        return self.store.save(prick.read(test, reader, self.store.photos(test))) if reader else test

    def correct(self, test, *corrections):
        for correction in corrections:
            test = prick.correct(test, correction, self.at)
        return test

    def typed(self, sizes_mm=None, panel="common-foods", patient=None):
        """Sizes are by index. The other sites are flat."""
        test, sizes_mm = self.pricked(panel, patient), {0: 6, 3: 9} if sizes_mm is None else sizes_mm
        self.wait(minutes=15)
        rest = tuple(i for i, site in enumerate(test.panel.sites) if site.tested and i not in sizes_mm)
        return self.correct(test, *(ruler(i, mm, mm) for i, mm in sizes_mm.items()), Correction("flat", rest))

    def signed(self, test):
        if hasattr(test, "corrections"):
            test = self.correct(test, *(Correction("accept", (i,)) for i in review.unsettled(test)))
            test = review.confirm_flat(test, self.at)
        return self.store.save(signing.sign(test, SIGNER, self.at))

    def strips_off(self, panel=PATCH_PANEL, patient=None):
        test = edit(patch.start(patient or self.patient, panel, self.store.settings(), self.at), medicines=())
        test = patch.apply_strips(test, True, self.at)
        return self.store.save(patch.remove_strips(test, [LIFTED], self.wait(hours=47, minutes=30)))

    def patch_read(self, test, hours, corners=True):
        self.at = test.applied + timedelta(hours=hours)
        content, corners_px = back()[hours]
        photo = take_photo(PhotoBytes("back", content), self.at)
        test = self.store.save(patch.add_day(test, photo), photo)
        if corners:
            test = set_corners(test, test.days[-1].capture, {1: corners_px})
        return self.store.save(patch.read(test, PatchReader(), self.store.photos(test)))

    def graded(self, test, grades):
        """The last day's. The other chambers are negative."""
        day = test.days[-1].day
        for index in grading.ungraded(test, test.days[-1]):
            grade = grades.get(index, "-")
            test = grading.set_grade(grading.set_raised(test, day, index, grade[0] == "+"), day, index, grade)
            test = grading.set_relevance(test, index, "current") if grade[0] == "+" else test
        return test

    def patch_test(self):
        test = self.graded(self.patch_read(self.strips_off(), 48), {1: "?+", 8: "+", IRRITANT: "IR"})
        return self.graded(self.patch_read(test, 72), {1: "+", 8: "++", IRRITANT: "IR", 6: "?+", 7: "NT"})


@cache
def back():
    """A simulated back's photo and corners, by hours."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from train.simulate import patch_scene
    from train.simulate.patch import Course
    from train.simulate.skin import Materials

    rng, materials = np.random.default_rng(3), Materials.load()
    courses = [Course("negative", seed=n) for n in range(10)]
    courses[1], courses[8] = Course("allergic", 1.5, 110, 1), Course("allergic", 2.8, 110, 2)
    courses[IRRITANT] = Course("irritant", 0.3, 36, 4)
    tone = materials.tones.draw(rng, "light")
    skin = patch_scene.tested_back(rng, materials, tone, PATCH_PANEL, courses, (260, 280))
    photos = {}
    with TemporaryDirectory() as folder:
        for hours in (48, 72):
            shot = patch_scene.visit_shot(rng, (1100, 1400), 170)
            picture = patch_scene.photograph_back(rng, skin, hours, shot)
            content = picture.save(Path(folder, "back.jpg")).read_bytes()
            photos[hours] = content, patch_scene.corners_px(PATCH_PANEL, shot)[0]
    return photos
