"""Adds to the manifest what buildozer.spec has no setting for. python-for-android runs this."""

from pathlib import Path

_PARTS = """
    <provider android:name="androidx.core.content.FileProvider"
              android:authorities="${applicationId}.files"
              android:exported="false" android:grantUriPermissions="true">
        <meta-data android:name="android.support.FILE_PROVIDER_PATHS" android:resource="@xml/lent_files" />
    </provider>
    <receiver android:name="org.skinread.Alarm" android:exported="false" />
"""


def before_apk_assemble(toolchain: object) -> None:
    """The working folder is the Gradle project's, and its manifest has just been written afresh."""
    manifest = Path("src/main/AndroidManifest.xml")
    before, end, after = manifest.read_text(encoding="utf-8").partition("</application>")
    if not end:
        raise ValueError(f"{manifest} has no application.")
    manifest.write_text(before + _PARTS + end + after, encoding="utf-8")
