enable_language(CXX)
find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(openblas REQUIRED IMPORTED_TARGET openblas)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(isokern-bench ${sources})
target_link_libraries(isokern-bench PRIVATE ik_cases benchmark::benchmark PkgConfig::openblas)
if(ISOKERN_ONEDNN)
    target_link_libraries(isokern-bench PRIVATE ik_dnnl)
endif()

# What benchmarks/compare loads. It takes the library's way of starting threads for its own loops.
file(GLOB platform_sources ${PROJECT_SOURCE_DIR}/src/platform/*.c)
add_library(isokern-compare SHARED compare/loops.c ${platform_sources})
target_link_libraries(isokern-compare PRIVATE isokern ik_private ik_options ${IK_LIBRARIES})

# Bare loops over SLEEF and over FMAs, for each ISA, to measure the library against.
foreach(isa IN LISTS ISOKERN_VECTOR_ISAS)
    add_library(ik_bare_${isa} OBJECT bare_sleef.c bare_fma.c)
    ik_target_isa(ik_bare_${isa} ${isa})
    target_compile_definitions(ik_bare_${isa} PRIVATE
        BARE_LOOPS=bare_sleef_${isa} BARE_FMA=bare_fma_${isa})
    target_link_libraries(isokern-bench PRIVATE ik_bare_${isa})
    target_link_libraries(isokern-compare PRIVATE ik_bare_${isa})
endforeach()
