name: APK

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  apk:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - name: Install the build tools
        run: |
          sudo apt-get update
          sudo apt-get install -y autoconf automake autopoint cmake gettext libffi-dev libltdl-dev libssl-dev \
            libtool ninja-build pkg-config unzip zip zlib1g-dev
          rustup default stable
      - uses: actions/cache@v4
        with:
          path: ~/.buildozer
          key: buildozer-${{ hashFiles('mobile_app/buildozer.spec') }}
      - name: Build
        run: make apk
        env:
          APP_ANDROID_ACCEPT_SDK_LICENSE: "True"
      - name: Check that it can't reach the network
        run: |
          aapt=$(find "$ANDROID_HOME/build-tools" -name aapt | sort | tail -n 1)
          "$aapt" dump permissions dist/*.apk > permissions.txt
          cat permissions.txt
          if grep -q INTERNET permissions.txt; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: skinread-apk
          path: dist/*.apk
          if-no-files-found: error
