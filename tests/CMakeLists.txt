# Each C file in a folder here is one Check suite and one CTest test, named <folder>/<file>.
# A file that ends in _slow.c is left out of the test presets.
ik_find_dependency(ik_check check.h check_pic check)
ik_find_dependency(ik_subunit subunit/child.h subunit libsubunit-dev)
ik_find_dependency(ik_mpfr mpfr.h mpfr libmpfr-dev)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
file(GLOB suite_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.c)
list(FILTER suite_sources EXCLUDE REGEX "^(support|programs|consumers|fuzz)/")

add_executable(isokern-tests ${support_sources} ${suite_sources})
target_link_libraries(isokern-tests PRIVATE ik_cases ik_check ik_subunit ik_mpfr)
target_include_directories(isokern-tests PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(isokern-tests PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

foreach(source IN LISTS suite_sources)
    string(REGEX REPLACE "\\.c$" "" suite ${source})
    string(MAKE_C_IDENTIFIER add_${suite} function)
    set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS ADD_TESTS=${function})
    string(APPEND suites "SUITE(\"${suite}\", ${function})\n")
    add_test(NAME ${suite} COMMAND isokern-tests ${suite})
    set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
file(CONFIGURE OUTPUT suites.inc CONTENT "${suites}")

# Tests of kernels' primitives and whole programs, which need their own targets.
file(GLOB extra_lists CONFIGURE_DEPENDS */*.cmake)
foreach(extra_list IN LISTS extra_lists)
    include(${extra_list})
endforeach()
