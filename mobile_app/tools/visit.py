"""A clinic's first days, through every screen, on the simulated practice photos."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageFilter

from edge.practice import PHOTO
from edge.practice.patch import PHOTOS, first_corners_px, practice_panel
from mobile_app.platform import Camera, Place
from mobile_app.platform.cameras import FileCamera, no_camera
from mobile_app.tools.robot import Robot
from mobile_app.widgets.controls import Button

PASSPHRASE = "four plain example words"
Stop = Callable[[str], object]


def show_camera(robot: Robot, photo: Path) -> None:
    """Whichever way this device takes a photo, it gets this one."""

    def leave(file: Path, done: Callable[[], object]) -> None:
        shutil.copyfile(photo, file)
        os.utime(file, (robot.now().timestamp(),) * 2)
        done()

    if robot.app.device.open_camera:
        robot.app.device.open_camera = lambda: FileCamera(lambda: photo)
    else:
        robot.app.device.shoot = leave


def shoot(robot: Robot) -> None:
    screen = robot.app.screen
    robot.tap_widget(
        robot.target("Take photo"), lambda: robot.app.screen is not screen or robot.app.shell.sheets
    )


def add_patient(robot: Robot, name: str = "Example Patient", number: str = "0012345") -> None:
    robot.tap("New patient")
    robot.type("Full name", name)
    robot.type("Date of birth", "2014-02-03")
    robot.type("Patient number", number)
    robot.tap("Save")


def settle_sites(robot: Robot) -> None:
    """Accept whatever is flagged, and confirm the flat sites."""
    if robot.target("List"):
        robot.tap("List")
    flagged = [text for text in robot.texts() if "flagged site" in text]
    robot.tap(*flagged)
    while button := robot.target("Accept") or robot.target("Leave unread"):
        robot.tap_widget(button)
    if robot.target("Confirm"):
        robot.tap("Confirm", "All are flat")


def sign(robot: Robot, stop: Stop = str) -> None:
    robot.tap("Sign")
    if not robot.target("Example Signer"):
        robot.tap("Add my name")
        robot.type("Your name", "Example Signer")
        robot.tap("Save")
    robot.tap("Example Signer")
    stop("sign")
    robot.tap("Sign")


def set_up(robot: Robot, stop: Stop) -> None:
    stop("welcome")
    robot.tap("Set up this clinic")
    robot.type("Clinic's name", "Example Clinic")
    robot.type("Passphrase", PASSPHRASE)
    robot.type("Passphrase again", PASSPHRASE)
    stop("passphrase")
    robot.tap("Continue", "It is written down")
    stop("recovery-code")
    robot.tap("Continue")
    robot.type("Line across, mm", "150")
    robot.type("Line down, mm", "150")
    stop("tag-sheet")
    robot.tap("Save")
    stop("rule")
    robot.tap("Done")


def prick_test(robot: Robot, stop: Stop, folder: Path) -> None:
    robot.tap("New prick test", "New patient")
    stop("new-patient")
    robot.tap("Cancel")
    add_patient(robot)
    stop("choose-panel")
    robot.tap("common-foods")
    stop("prick-test")
    robot.tap("Panel")
    stop("panel")
    robot.tap("Done", "Medicines")
    stop("medicines")
    robot.tap("None of these", "Start left arm")
    robot.wait(minutes=4)
    stop("timer")
    robot.tap("←")
    stop("today")
    robot.tap("Lock")
    robot.type("Passphrase or recovery code", PASSPHRASE)
    stop("locked")
    robot.tap("Unlock", "Example Patient")
    robot.wait(minutes=11.5)
    stop("alarm")
    Image.open(PHOTO).filter(ImageFilter.BoxBlur(40)).save(smeared := folder / "smeared.jpg")
    show_camera(robot, smeared)
    robot.tap("Silence", "Take photo")
    robot.until(lambda: not robot.sees("Starting the camera"))
    stop("capture-no-tag")
    shoot(robot)
    stop("bad-photo")
    show_camera(robot, PHOTO)
    robot.tap("Retake")
    robot.until(lambda: not robot.sees("Starting the camera"))
    stop("capture")
    shoot(robot)
    stop("verdict")
    robot.tap("Scale")
    stop("scale")
    robot.tap("←", "Corners")
    stop("corners")
    robot.tap("←", "Review")
    stop("review")
    robot.tap("Tools")
    stop("tools")
    robot.tap("Cancel", "peanut")
    stop("site")
    robot.tap("Redraw")
    stop("redraw")
    robot.tap("Cancel", "Type size", "9", ".", "5")
    stop("keypad")
    robot.tap("Cancel")
    settle_sites(robot)
    sign(robot, stop)
    stop("report")
    robot.tap("View")
    stop("pdf")
    robot.tap("←")
    robot.tap_widget([one for one in robot.widgets(Button) if one.text == "View"][2])
    stop("csv")
    robot.tap("←", "Done")


def typed_test(robot: Robot, stop: Stop) -> None:
    """Of two arms, on a device whose camera is missing."""

    def missing() -> Camera:
        raise no_camera()

    robot.tap("New prick test", "Example Patient", "europe-inhalant", "Start left arm", "Start right arm")
    stop("two-arms")
    if robot.app.device.open_camera:
        robot.app.device.open_camera = missing
    robot.tap("Take photo")
    robot.until(lambda: not robot.sees("Starting the camera"))
    stop("no-camera")
    robot.tap("←", "Type sizes", "Type 20", "Save")
    stop("refusal")
    robot.tap("OK", "6", "Save", "Cancel")
    stop("typing")
    robot.tap("The rest are flat")
    stop("confirm-flat")
    robot.tap("Cancel", "←", "Discard this test", "Discard")


def patch_test(robot: Robot, stop: Stop) -> None:
    assert robot.app.clinic
    robot.app.clinic.change_settings(patch_panels=(practice_panel(),))
    robot.tap("New patch test")
    stop("patients")
    robot.tap("Example Patient", "practice strip", "Medicines", "None of these", "Chamber 1")
    stop("patch-day-0")
    robot.tap("Strips are on")
    robot.wait(hours=47.7)
    stop("patch-wearing")
    robot.tap("Strips are off", "They are off", "10  paraben mix", "It lifted")
    stop("patch-removal")
    for wait, photo in zip((0.3, 48), PHOTOS.values(), strict=True):
        robot.wait(hours=wait)
        show_camera(robot, photo)
        robot.tap("Take photo")
        robot.until(lambda: not robot.sees("Starting the camera"))
        stop("patch-capture")
        shoot(robot)
        if robot.target("Mark the chambers"):
            robot.tap("Mark the chambers")
            for corner_px in first_corners_px():
                robot.stroke(corner_px)
            stop("patch-corners")
            robot.tap("Apply")
            stop("patch-verdict")
            robot.tap("←")
    robot.tap("Review")
    stop("patch-review")
    robot.tap("7  nickel", "Yes", "++", "Current")
    stop("chamber")
    while not robot.target("Confirm") and not robot.target("Sign"):
        robot.tap("Next")
        allergic = robot.app.screen.chamber == 1  # type: ignore[attr-defined]
        robot.tap(*(("Yes", "+", "Past") if allergic else ("No", "−")))
    if robot.target("Confirm"):
        robot.tap("Confirm", "All are negative")
    sign(robot)
    stop("patch-report")
    robot.tap("Done")


def housekeeping(robot: Robot, stop: Stop, drive: Path) -> None:
    def plugged_in(title: str, done: Callable[[Place], object]) -> None:
        done(Place("USB", drive))

    robot.app.device.backup_place = plugged_in  # type: ignore[method-assign]
    robot.tap("Back up now", "OK", "Find a patient", "Example Patient")
    stop("history")
    robot.tap("←", "←", "Settings")
    stop("settings")
    robot.tap("Panels")
    stop("panels")
    robot.tap("←", "Models")
    stop("models")
    robot.tap("Import a bundle")
    if robot.app.shell.sheets:
        stop("chooser")
        robot.tap("Cancel")
    robot.tap("←", "Speed", "Run")
    stop("speed")
    robot.tap("←", "←", "Lock", "Practise")
    stop("practice")


def visit(robot: Robot, stop: Stop, drive: Path) -> None:
    """`stop` is called at each screen, with its name."""
    set_up(robot, stop)
    prick_test(robot, stop, drive)
    typed_test(robot, stop)
    patch_test(robot, stop)
    housekeeping(robot, stop, drive)
