# `make apk` stages the files in build/apk, and then runs buildozer from this folder.

[app]
title = skinread
package.domain = org.skinread
package.name = app
version = 0.1.0
icon.filename = icon.png
presplash.filename = icon.png
android.presplash_color = #0c3f4b
orientation = portrait
fullscreen = 0

source.dir = ../build/apk
# Buildozer drops any other extension without a word. mobile_app/tools/stage.py refuses to.
source.include_exts = py,csv,txt,json,jpg,png,ttf,mo,npz,tflite

# The wheal network runs on OpenCV's dnn, and the forest on NumPy.
requirements = python3,sqlite3,kivy,filetype,pyjnius,android,numpy,opencv,pillow,cryptography,cffi,reportlab,chardet,openpyxl,et_xmlfile,xlrd
p4a.local_recipes = android/recipes
p4a.hook = android/hook.py

android.api = 34
android.minapi = 28
android.ndk_api = 28
android.ndk = 28c
android.archs = arm64-v8a
android.add_src = android/java
android.res_xml = android/lent_files.xml
android.enable_androidx = True
android.gradle_dependencies = androidx.core:core:1.6.0

# No INTERNET. Photos and files come through the system's camera and picker, which need no permission.
android.permissions = POST_NOTIFICATIONS, USE_EXACT_ALARM, (name=android.permission.SCHEDULE_EXACT_ALARM;maxSdkVersion=32)
android.allow_backup = False

[buildozer]
log_level = 2
warn_on_root = 0
build_dir = ../build/buildozer
bin_dir = ../dist
