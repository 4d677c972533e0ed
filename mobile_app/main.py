"""Android starts here. The APK has this file at its top."""

from mobile_app.window import open_window


def main() -> None:
    open_window()

    from mobile_app.app import SkinreadApp
    from mobile_app.i18n import use_language
    from mobile_app.platform.android import Android

    device = Android()
    use_language([device.language()])
    SkinreadApp(device).run()


if __name__ == "__main__":
    main()
