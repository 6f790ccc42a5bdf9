enable_language(CXX)
set(CMAKE_CXX_STANDARD 20) # for designated initialisers
find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(openblas REQUIRED openblas)

# What the two harnesses share: the workloads, and bare loops to measure the library against.
file(GLOB sources CONFIGURE_DEPENDS workloads/*.cpp)
add_library(ik_workloads STATIC ${sources})
target_include_directories(ik_workloads PUBLIC .)
target_link_libraries(ik_workloads PUBLIC isokern_static ik_private ik_options)
foreach(isa IN LISTS ISOKERN_VECTOR_ISAS)
    add_library(ik_bare_${isa} OBJECT bare/loops.c)
    ik_target_isa(ik_bare_${isa} ${isa})
    target_compile_definitions(ik_bare_${isa} PRIVATE BARE_LOOPS=bare_${isa})
    target_sources(ik_workloads INTERFACE $<TARGET_OBJECTS:ik_bare_${isa}>)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(isokern-bench ${sources} ../tools/command_line.c)
target_include_directories(isokern-bench PRIVATE ../tools)
target_include_directories(isokern-bench SYSTEM PRIVATE ${openblas_INCLUDE_DIRS})
target_link_libraries(isokern-bench PRIVATE
    ik_workloads ik_cases benchmark::benchmark ${CMAKE_DL_LIBS})
set_target_properties(isokern-bench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS isokern-bench)
if(ISOKERN_ONEDNN)
    target_link_libraries(isokern-bench PRIVATE ik_dnnl)
endif()

add_executable(isokern-rows rows.cpp)
target_link_libraries(isokern-rows PRIVATE ik_workloads)

add_library(isokern-compare MODULE compare/bridge.cpp)
target_link_libraries(isokern-compare PRIVATE ik_workloads)
target_link_options(isokern-compare PRIVATE -Wl,-Bsymbolic-functions) # as libisokern is linked
