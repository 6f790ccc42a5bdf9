add_executable(isokern-command main.c info.c digest.c verify.c reproducer.c)
target_link_libraries(isokern-command PRIVATE ik_cases ik_sleef)
set_target_properties(isokern-command PROPERTIES OUTPUT_NAME isokern INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS isokern-command)
