# Defines ik_sleef, and IK_LIBRARIES: what a program that links the static library also needs.
# The packages' own CMake files are not used: Debian's for oneDNN fails without OpenCL headers.
function(ik_find_dependency name header library package)
    find_path(${name}_INCLUDE_DIR ${header})
    find_library(${name}_LIBRARY ${library})
    if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
        message(FATAL_ERROR "${header} or lib${library} was not found. Install ${package}, "
            "or name its prefix in CMAKE_PREFIX_PATH. ${ARGN}")
    endif()
    add_library(${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${${name}_INCLUDE_DIR})
endfunction()

ik_find_dependency(ik_sleef sleef.h sleef libsleef-dev)
set(IK_LIBRARIES ${ik_sleef_LIBRARY} m pthread)

if(ISOKERN_ONEDNN)
    ik_find_dependency(ik_dnnl oneapi/dnnl/dnnl.h dnnl libdnnl-dev "Or set ISOKERN_ONEDNN=OFF.")
    # oneDNN's own runtime, with any compiler: clang's -fopenmp would bring a second one.
    list(APPEND IK_LIBRARIES ${ik_dnnl_LIBRARY} gomp)
endif()
