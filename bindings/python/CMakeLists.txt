# The extension module. scikit-build-core configures this; see pyproject.toml.
enable_language(CXX)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not held to this project's warnings.
get_directory_property(project_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
    src/attention.cpp src/dlpack.cpp src/elementwise.cpp src/elementwise_op.cpp src/hosts.cpp src/module.cpp
    src/ndarray.cpp src/operand.cpp src/ops.cpp src/products.cpp src/promotion.cpp src/quantized.cpp
    src/result.cpp)
target_compile_options(_native PRIVATE ${project_options})
# The module exports all of the C API, since the PyTorch backend links to it. It calls its own copy, in
# case the process loads another.
target_link_libraries(_native PRIVATE -Wl,--whole-archive isokern_static -Wl,--no-whole-archive Python::NumPy)
target_link_options(_native PRIVATE -Wl,-Bsymbolic-functions)
set_target_properties(_native PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS _native LIBRARY DESTINATION isokern COMPONENT python)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include DESTINATION isokern COMPONENT python)
