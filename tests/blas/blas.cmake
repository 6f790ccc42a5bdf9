# Its objects, because libisokern_blas would bring a second copy of isokern into the program.
if(ISOKERN_BLAS)
    target_sources(isokern-tests PRIVATE $<TARGET_OBJECTS:isokern_blas>)
    foreach(letter s d c z)
        target_sources(isokern-tests PRIVATE $<TARGET_OBJECTS:ik_blas_${letter}>)
    endforeach()
else()
    message(FATAL_ERROR "ISOKERN_TESTS needs ISOKERN_BLAS")
endif()
