PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode
# The project is installed in place, where uv compiles nothing.
COMPILE := $(BIN)/python -m compileall -q edge

.PHONY: demo app apk messages screenshots test lint check-wheel check-extras check-devices compact fcn-vgg16 patch-forest install install-all

demo: install
	$(BIN)/skinread demo

test: install-all
	.ci/graphics
	$(BIN)/pytest -q

lint: install-all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Each installs the package afresh outside the checkout. check-devices needs Debian's qemu-user-static.
check-wheel check-extras check-devices: check-%: install-all
	$(BIN)/pytest -q -s tests/install/check_$*.py

# SKIN is a folder of skin close-ups and SPECTRA a table of skin reflectance. Both are optional.
MATERIALS := $(SKIN:%=--skin %) $(SPECTRA:%=--spectra %)
DEVICE_FILES := int8.tflite float16.tflite int8.onnx

compact: install-all
	$(BIN)/skinread train wheal --out runs/$@ $(MATERIALS) --bfloat16 --files $(DEVICE_FILES)
	cp $(addprefix runs/$@/,manifest.json $(DEVICE_FILES)) edge/models/$@
	cp runs/$@/weights.npz train/wheal/shipped/$@.npz

fcn-vgg16: install-all
	$(BIN)/skinread train wheal --architecture $@ --out runs/$@ $(MATERIALS) --bfloat16 --files int8.tflite \
		--steps 1600 --batch 8 --crops 12000 --mining-steps 0
	cp runs/$@/manifest.json runs/$@/int8.tflite edge/models/$@

patch-forest: install-all
	mkdir -p runs
	$(BIN)/python -m train.patch.simulated runs/patch.csv $(MATERIALS)
	rm -rf edge/models/patch-forest
	$(BIN)/skinread train patch runs/patch.csv --label grade --patient patient --site site --hours hours \
		--leaf-rows 100 --out edge/models/patch-forest

app: $(BIN)/uv
	$(SYNC) --no-dev --extra app
	$(BIN)/skinread app

# Buildozer installs packages with pip, so it has an environment of its own.
apk:
	rm -rf build/apk
	$(PYTHON) -m mobile_app.tools.stage build/apk
	$(PYTHON) -m venv build/tools
	build/tools/bin/pip install --quiet "buildozer==1.6.0" "cython<3" setuptools
	. build/tools/bin/activate && cd mobile_app && buildozer android debug

messages: install-all
	$(BIN)/python -m mobile_app.tools.catalogue

screenshots: install-all
	$(BIN)/python -m mobile_app.tools.screenshots

install: $(BIN)/uv
	$(SYNC) --no-dev
	$(COMPILE)

install-all: $(BIN)/uv
	$(SYNC) --all-extras
	$(COMPILE)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv
