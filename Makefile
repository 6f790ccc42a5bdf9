# Shortcuts that install what is missing, then call CMake. CMAKE_FLAGS adds to its configure step.
BASE_PACKAGES := build-essential cmake ninja-build libsleef-dev libdnnl-dev zlib1g-dev
BENCH_PACKAGES := $(BASE_PACKAGES) pkg-config libbenchmark-dev libopenblas-dev
DEV_PACKAGES := $(BENCH_PACKAGES) check libsubunit-dev libmpfr-dev libdlpack-dev jq
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
PYTHON ?= python3
PEERS ?= $(CURDIR)/build/peers
PEER_PACKAGES := python=3.12 numpy ml_dtypes pytorch-cpu mlx sleef 'onednn=3.*=omp*' \
	'libopenblas=*=openmp*' matplotlib-base pip
PEER_WHEELS := onnx onnxruntime
MODES ?= one-thread two-threads avx2

.PHONY: demo test dev record sanitize fuzz-differential fuzz-invalid-calls test-threads coverage \
	test-aarch64 bench package wheel peers compare llama lint clean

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

# Rewrites the checked-in files that follow from the headers, the catalogue and the kernels.
record: dev
	scripts/record-api
	build/dev/bin/isokern info --kernels >docs/support.md
	ISOKERN_TEST_RECORD=1 build/dev/bin/isokern-tests catalogue/digests
	cmake --build --preset dev --target isokern-command

sanitize:
	@scripts/install-packages $(DEV_PACKAGES) clang libclang-rt-dev
	cmake --preset sanitize --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset sanitize

fuzz-differential fuzz-invalid-calls: sanitize
	mkdir -p build/corpus/$@
	build/sanitize/bin/$@ build/corpus/$@ -artifact_prefix=build/ -max_len=512 -len_control=0 \
		-max_total_time=$(FUZZ_SECONDS) $(FUZZ_FLAGS)

test-threads:
	@scripts/install-packages $(DEV_PACKAGES) clang libclang-rt-dev
	cmake --preset tsan --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build build/tsan --target isokern-tests
	TSAN_OPTIONS=die_after_fork=0 build/tsan/bin/isokern-tests catalogue/hosts

coverage:
	@scripts/install-packages $(DEV_PACKAGES)
	cmake --preset coverage --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build build/coverage
	ctest --test-dir build/coverage --output-on-failure -E '_slow$$' -j $(JOBS)
	find build/coverage/src -name '*.gcno' | xargs gcov --json-format --stdout 2>/dev/null | \
		jq -nr --arg root $(CURDIR)/src/ -f scripts/coverage.jq

test-aarch64:
	@scripts/install-packages $(BASE_PACKAGES)
	@scripts/aarch64-sysroot
	cmake --preset aarch64 --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset aarch64
	ctest --preset aarch64 -j $(JOBS)

bench:
	@scripts/install-packages $(DEV_PACKAGES)
	cmake --preset dev --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build --preset dev --target isokern-bench
	build/dev/bin/isokern-bench '$(FILTER)'

# A .deb and a tarball, in dist/.
package:
	@scripts/install-packages $(BENCH_PACKAGES) file
	cmake --preset package --log-level=WARNING $(CMAKE_FLAGS)
	cmake --build build/package --target package

# A source distribution and a manylinux wheel, in dist/.
wheel:
	@scripts/install-packages $(BASE_PACKAGES)
	scripts/build-wheel $(PYTHON)

peers: $(PEERS)/bin/python

$(PEERS)/bin/python:
	@command -v micromamba >/dev/null || { echo "The peers come from conda-forge, through" \
		"micromamba. Install it, or set PEERS to an environment with: $(PEER_PACKAGES) $(PEER_WHEELS)" >&2; false; }
	micromamba create --yes --quiet --prefix $(PEERS) --channel conda-forge $(PEER_PACKAGES)
	$@ -m pip install --quiet $(PEER_WHEELS)

# isokern gets the same oneDNN and SLEEF as its peers.
compare: $(PEERS)/bin/python
	@scripts/install-packages $(DEV_PACKAGES)
	cmake --preset release -B build/compare --log-level=WARNING -DISOKERN_BENCHMARKS=ON \
		-Dik_dnnl_INCLUDE_DIR=$(PEERS)/include -Dik_dnnl_LIBRARY=$(PEERS)/lib/libdnnl.so \
		-Dik_sleef_LIBRARY=$(PEERS)/lib/libsleef.so $(CMAKE_FLAGS)
	cmake --build build/compare --target isokern-compare
	for mode in $(MODES); do ggml=stock; [ $$mode != avx2 ] || ggml=avx2; \
		scripts/build-llama $$ggml ggml && GGML_LIBRARIES=build/llama/$$ggml/bin $< -m benchmarks.compare \
		'$(FILTER)' --mode $$mode --build build/compare --out build/compare/results || failed=1; \
	done; test -z "$$failed"

llama: $(PEERS)/bin/python
	@scripts/install-packages $(BASE_PACKAGES) jq
	scripts/llama

lint:
	@scripts/install-packages $(DEV_PACKAGES)
	scripts/lint

clean:
	rm -rf build dist
