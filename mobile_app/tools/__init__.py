"""For developers: none of this goes into the APK."""
