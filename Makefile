# Shortcuts that install what is missing, then call CMake. CMAKE_FLAGS adds to its configure step.
BASE_PACKAGES := build-essential cmake ninja-build libsleef-dev libdnnl-dev zlib1g-dev
DEV_PACKAGES := $(BASE_PACKAGES) pkg-config check libsubunit-dev libmpfr-dev libdlpack-dev \
	libbenchmark-dev libopenblas-dev
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60

.PHONY: demo test dev sanitize fuzz-differential fuzz-invalid-calls test-aarch64 lint clean

demo:
	@scripts/install-packages $(BASE_PACKAGES) dataset-fashion-mnist
	cmake --preset release --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset release --target fashion-mnist
	build/release/bin/fashion-mnist

test: dev
	ctest --preset dev -j $(JOBS)

dev:
	@scripts/install-packages $(DEV_PACKAGES)
	cmake --preset dev --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset dev

sanitize:
	@scripts/install-packages $(DEV_PACKAGES) clang libclang-rt-dev
	cmake --preset sanitize --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset sanitize

fuzz-differential fuzz-invalid-calls: sanitize
	mkdir -p build/corpus/$@
	build/sanitize/bin/$@ build/corpus/$@ -artifact_prefix=build/ -max_len=512 \
		-max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS)

test-aarch64:
	@scripts/install-packages $(BASE_PACKAGES)
	@scripts/aarch64-sysroot
	cmake --preset aarch64 --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset aarch64
	ctest --preset aarch64 -j $(JOBS)

lint:
	@scripts/install-packages $(DEV_PACKAGES)
	scripts/lint

clean:
	rm -rf build
