add_library(ik_private INTERFACE)
target_include_directories(ik_private INTERFACE ${PROJECT_SOURCE_DIR}/include .)

file(GLOB kernel_lists CONFIGURE_DEPENDS ops/*/kernels.cmake)
foreach(kernel_list IN LISTS kernel_lists)
    include(${kernel_list})
endforeach()
ik_write_kernel_units(${CMAKE_CURRENT_BINARY_DIR}/kernel_units.inc)
get_property(kernel_objects GLOBAL PROPERTY IK_KERNEL_OBJECTS)

# Only code outside the kernels sees the build options, so a compiler cache can share the kernels.
add_library(ik_options INTERFACE)
target_compile_definitions(ik_options INTERFACE IK_WITH_ONEDNN=$<BOOL:${ISOKERN_ONEDNN}>)

file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS
    platform/*.c core/*.c dispatch/*.c drivers/*.c gemm/*.c ops/*.c onednn/engine.c)
add_library(ik_drivers OBJECT ${driver_sources})
target_link_libraries(ik_drivers PRIVATE ik_private ik_options)
target_include_directories(ik_drivers PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_source_files_properties(core/version.c PROPERTIES
    COMPILE_DEFINITIONS IK_VERSION_TEXT="${PROJECT_VERSION}")
if(ISOKERN_ONEDNN)
    file(GLOB onednn_sources CONFIGURE_DEPENDS onednn/*.c)
    target_sources(ik_drivers PRIVATE ${onednn_sources})
    target_link_libraries(ik_drivers PRIVATE ik_dnnl)
endif()

add_library(isokern SHARED $<TARGET_OBJECTS:ik_drivers> ${kernel_objects})
add_library(isokern_static STATIC $<TARGET_OBJECTS:ik_drivers> ${kernel_objects})
foreach(library isokern isokern_static)
    add_library(isokern::${library} ALIAS ${library})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME isokern)
    target_link_libraries(${library} PRIVATE ${IK_LIBRARIES})
    target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
# Every release keeps the interface of the ones before it, so the soname never changes.
set_target_properties(isokern PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    INSTALL_RPATH_USE_LINK_PATH ON)
target_link_options(isokern PRIVATE -Wl,-Bsymbolic-functions)

# The private library of the command, the tests and the benchmarks.
file(GLOB_RECURSE case_sources CONFIGURE_DEPENDS cases/*.c)
add_library(ik_cases STATIC EXCLUDE_FROM_ALL ${case_sources})
target_link_libraries(ik_cases PUBLIC isokern_static ik_private ik_options)
