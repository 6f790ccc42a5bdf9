# The tests link these objects a second time, with faulty kernels.
add_library(ik_command OBJECT main.c info.c digest.c verify.c reproducer.c)
target_link_libraries(ik_command PUBLIC ik_cases ik_sleef)

add_executable(isokern-command)
target_link_libraries(isokern-command PRIVATE ik_command)
set_target_properties(isokern-command PROPERTIES OUTPUT_NAME isokern INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS isokern-command)

# For scripts/record-api. It is not installed.
add_executable(print-catalogue print_catalogue.c)
target_link_libraries(print-catalogue PRIVATE isokern_static ik_private)
