find_path(ik_dlpack_INCLUDE_DIR dlpack/dlpack.h REQUIRED)
set_source_files_properties(dlpack/conversion.c PROPERTIES
    INCLUDE_DIRECTORIES ${ik_dlpack_INCLUDE_DIR})
