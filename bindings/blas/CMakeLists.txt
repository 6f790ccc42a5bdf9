add_library(isokern_blas SHARED products.c)
add_library(isokern::isokern_blas ALIAS isokern_blas)
target_link_libraries(isokern_blas PRIVATE isokern m)
set_target_properties(isokern_blas PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    INSTALL_RPATH $ORIGIN)
install(TARGETS isokern_blas EXPORT isokern)

set(letters s d c z)
set(dtypes IK_F32 IK_F64 IK_C64 IK_C128)
set(parts float double void void)
foreach(letter dtype part IN ZIP_LISTS letters dtypes parts)
    add_library(ik_blas_${letter} OBJECT entry_points.c)
    target_link_libraries(ik_blas_${letter} PRIVATE isokern)
    string(TOUPPER ${letter} capital)
    target_compile_definitions(ik_blas_${letter} PRIVATE LETTER=${letter} CAPITAL="${capital}"
        DTYPE=${dtype} ELEMENT=${part} IS_COMPLEX=$<STREQUAL:${part},void>)
    target_link_libraries(isokern_blas PRIVATE ik_blas_${letter})
endforeach()
