# The ggml backend. It links no ggml: the program that loads it has one.
set(ggml ${ISOKERN_GGML_SOURCE}/ggml)
if(NOT EXISTS ${ggml}/src/ggml-backend-impl.h)
    message(FATAL_ERROR "ISOKERN_GGML_SOURCE is ${ISOKERN_GGML_SOURCE}, which is no llama.cpp tree: "
        "it lacks ggml/src/ggml-backend-impl.h.")
endif()
file(STRINGS ${ggml}/CMakeLists.txt version_lines REGEX "^set\\(GGML_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" version_numbers "${version_lines}")
list(JOIN version_numbers "." ggml_version)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ggml-isokern MODULE ${sources})
target_include_directories(ggml-isokern SYSTEM PRIVATE ${ggml}/include ${ggml}/src)
target_compile_definitions(ggml-isokern PRIVATE BUILT_FOR_GGML="${ggml_version}")
target_link_libraries(ggml-isokern PRIVATE isokern m)
set_target_properties(ggml-isokern PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ggml-isokern LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

# Programs that do link llama.cpp's libraries, for scripts/llama and scripts/test-ggml.
set(ISOKERN_GGML_LIBRARIES "" CACHE PATH "The folder of that tree's built libraries")
add_executable(llama-logits EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/llama/logits.c)
add_executable(ggml-backend-test EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/programs/ggml_backend.c)
target_link_libraries(llama-logits PRIVATE llama)
set_target_properties(ggml-backend-test PROPERTIES ENABLE_EXPORTS ON) # to pose as another ggml
foreach(program llama-logits ggml-backend-test)
    target_include_directories(${program} SYSTEM PRIVATE ${ggml}/include ${ISOKERN_GGML_SOURCE}/include)
    target_link_directories(${program} PRIVATE ${ISOKERN_GGML_LIBRARIES})
    target_link_libraries(${program} PRIVATE ggml ggml-base m)
endforeach()
