# Flags for everything in this project.
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# The kernels are vectorised and unrolled by hand. -O3 adds only size and build time, and they rely on
# inlining too much to be usable below -O2, even in a framework's debug build.
set(ISOKERN_OPTIMIZATION -O2 CACHE STRING "The optimisation level, in every build type")

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
add_compile_options(
    # These come after the user's flags, because the results depend on them.
    -fno-fast-math -ffp-contract=off -fno-math-errno -fno-strict-aliasing
    # gcc 12 drops the rounding from a pair of (double)(float) conversions when it vectorises them.
    -fno-tree-vectorize
    ${ISOKERN_OPTIMIZATION}
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wvla -Wformat=2
    -Wno-sign-conversion -Wno-missing-field-initializers
    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
    $<$<BOOL:${ISOKERN_WERROR}>:-Werror>)
