"""The app: which screen is shown, the work that runs behind it, the alarm and the lock."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar

from kivy.app import App
from kivy.base import ExceptionHandler, ExceptionManager
from kivy.clock import Clock
from kivy.core.window import Window

from edge.errors import SkinreadError
from edge.records import clock
from edge.records.store import Store
from mobile_app import faults, practice, theme, words
from mobile_app.alarms import Alarm, Alarms, Chime
from mobile_app.clinic import Clinic
from mobile_app.i18n import _
from mobile_app.platform import Action, Device
from mobile_app.screens import intake, routes
from mobile_app.screens.screen import CaseScreen, Screen
from mobile_app.shell import Shell
from mobile_app.widgets.keypad import Keypad
from mobile_app.widgets.sheet import tell
from mobile_app.widgets.taps import soon

Result = TypeVar("Result")
_GC_OBJECTS = 20_000
_ESCAPE = 27  # also Android's back key


class SkinreadApp(App):
    title = "skinread"

    def __init__(
        self, device: Device, practise: bool = False, now: Callable[[], datetime] = clock.now
    ) -> None:
        super().__init__()
        self.device, self.now, self._practise = device, now, practise
        self.screens: list[Screen] = []
        self.clinic: Clinic | None = None
        self.left_open: str | None = None  # the test to go back to after unlocking
        self.worker = ThreadPoolExecutor(1)
        self.jobs = 0
        self._touched, self._ringing, self._wide = now(), "", False

    def load_config(self) -> None:
        """The settings are in the store."""

    def open_settings(self, *args: object) -> None:
        """F1 would open Kivy's."""

    def build(self) -> Shell:
        for folder in (self.device.records, self.device.folder):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        self.device.tidy()
        practice.erase(self.device.folder)
        self.alarms, self.chime = Alarms(self.device, self.now()), Chime(self.device.folder)
        self.shell, Window.clearcolor = Shell(self.device.screen_keyboard), theme.PAGE
        self._events = {"on_touch_down": self._on_touch, "on_key_down": self._on_key, "size": self._on_size}
        Window.bind(**self._events)
        self._handler = _Survivor()
        ExceptionManager.add_handler(self._handler)
        self._ticks = Clock.schedule_interval(lambda dt: self.tick(), 0.5)
        self.start(routes.first_screen(self))
        if self._practise:
            self.practise()
        return self.shell

    def on_start(self) -> None:
        # A widget is hundreds of objects, and by default a touch spends half its time collecting.
        gc.freeze()
        gc.set_threshold(_GC_OBJECTS)

    def on_stop(self) -> None:
        self._ticks.cancel()
        Window.unbind(**self._events)
        ExceptionManager.remove_handler(self._handler)
        self.worker.shutdown()
        gc.unfreeze()
        self._close()

    def on_resume(self) -> None:
        self.tick()

    @property
    def screen(self) -> Screen:
        return self.screens[-1]

    def start(self, *screens: Screen) -> None:
        """Show the last of these, with the others behind it."""
        if self.screens:
            self.screen.leave()
            if isinstance(self.screen, CaseScreen) and not isinstance(screens[-1], CaseScreen):
                # Only a collection frees that test's photos. It waits until the next screen is drawn.
                Clock.schedule_once(lambda dt: gc.collect(), 0.1)
        self.screens = [*screens]
        self.shell.clear()
        self.refresh()
        self.screen.enter()

    def push(self, screen: Screen) -> None:
        self.start(*self.screens, screen)

    def swap(self, screen: Screen) -> None:
        self.start(*self.screens[:-1], screen)

    def pop(self) -> None:
        self.start(*self.screens[:-1])

    def refresh(self) -> None:
        screen, self._wide = self.screen, self.wide
        back = screen.back if len(self.screens) > 1 else None
        self.shell.set_bar(screen.title(), screen.subtitle(), back, screen.bar_buttons())
        self.shell.set_strip(screen.step(), bool(self.clinic and self.clinic.store.practice))
        self.shell.body.hold(screen.body())

    @property
    def real_clinic(self) -> Clinic | None:
        """`None` while the app is locked or in practice."""
        return None if self.clinic and self.clinic.store.practice else self.clinic

    @property
    def wide(self) -> bool:
        return bool(Window.width >= theme.WIDE)

    def attempt(self, action: Action) -> None:
        try:
            action()
        except Exception as error:
            self.report(error)

    def report(self, error: BaseException) -> None:
        if (
            isinstance(error, SkinreadError)
            and error.code == "conflict"
            and isinstance(self.screen, CaseScreen)
        ):
            routes.open_test(self, self.screen.case.test.id)
        tell(_("Not done"), faults.explain(error))

    def work(
        self,
        doing: str,
        job: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Callable[[BaseException], object] | None = None,
    ) -> None:
        """Run a slow job off the interface's thread. Until it ends, nothing can be touched."""

        def finish(future: Future[Result]) -> None:
            self.jobs -= 1
            if not self.jobs:
                self.shell.set_busy(None)
            if error := future.exception():
                (failed or self.report)(error)
            else:
                done(future.result())

        self.jobs += 1
        self.shell.set_busy(doing)
        self.worker.submit(job).add_done_callback(lambda future: soon(partial(finish, future)))

    def admit(self, store: Store, first: Callable[["SkinreadApp"], Screen] = routes.opening) -> None:
        """Begin work with an unlocked store."""
        self._close()
        self.clinic, self._touched = Clinic(store, self.alarms, self.now), self.now()
        self.clinic.set_all_alarms()
        self.worker.submit(self.clinic.prick_reader)  # a model that won't load is reported when it is needed
        self.start(first(self))
        if not store.practice:
            left_open, self.left_open = self.left_open, None
            if not intake.collect(self) and left_open and store.ids(left_open):
                routes.open_test(self, left_open)

    def practise(self) -> None:
        self._close()
        self.admit(practice.fresh_store(self.device.folder, self.now().date()))

    def lock(self) -> None:
        screen = self.screen
        self.left_open = screen.case.test.id if self.real_clinic and isinstance(screen, CaseScreen) else None
        self._close()
        self.start(routes.first_screen(self))

    def _close(self) -> None:
        if self.screens:
            self.screen.leave()
        if self.clinic:
            self.clinic.store.close()
            self.clinic = None
            self.alarms.drop_practice(self.now())
            practice.erase(self.device.folder)
            self.device.tidy()

    def while_unlocked(self, callback: Callable[[Result], object]) -> Callable[[Result], object]:
        """For the answer of a system picker, which may come after the app has locked."""
        clinic = self.clinic
        return lambda answer: callback(answer) if self.clinic is clinic else None

    def tick(self) -> None:
        now, clinic = self.now(), self.real_clinic
        if (
            clinic
            and not self.jobs
            and abs(now - self._touched) >= timedelta(minutes=clinic.settings.lock_minutes)
        ):
            self.lock()
        self.screen.tick()
        sides = ", ".join(map(self._arm_of, self.alarms.ringing(now)))
        if sides != self._ringing:
            self._ringing = sides
            self.shell.set_alarm(sides and _("Time to read: {arms}").format(arms=sides), self._silence)
        if sides:
            self.chime.play()

    def _arm_of(self, alarm: Alarm) -> str:
        side = _(words.SIDES[alarm.side])
        elsewhere = isinstance(self.screen, CaseScreen) and self.screen.case.test.id != alarm.test
        return _("{side} of another test").format(side=side) if elsewhere else side

    def _silence(self) -> None:
        self.alarms.silence(self.now())
        self.tick()

    def _on_touch(self, *args: object) -> None:
        self._touched = self.now()

    def _on_size(self, *args: object) -> None:
        if self.wide != self._wide:
            self.refresh()

    def _on_key(self, window: Any, code: int, scancode: int, letter: str | None, *args: object) -> bool:
        self._touched = self.now()
        if code == _ESCAPE:
            soon(self._go_back)
        elif self.shell.sheets and isinstance(sheet := self.shell.sheets[-1], Keypad) and not self.jobs:
            sheet.take_key(code, letter)
        return code == _ESCAPE

    def _go_back(self) -> None:
        if self.jobs:
            return
        if self.shell.sheets:
            self.shell.sheets[-1].close()
        elif len(self.screens) > 1:
            self.screen.back()
        else:
            self.device.leave()


class _Survivor(ExceptionHandler):
    """A fault in drawing or in a gesture must not close the app, or print what it held."""

    def handle_exception(self, error: BaseException) -> Any:
        if not isinstance(error, Exception):
            return ExceptionManager.RAISE
        text = faults.explain(error)
        if not App.get_running_app().shell.sheets:
            tell(_("Not done"), text)
        return ExceptionManager.PASS
