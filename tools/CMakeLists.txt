# `isokern digest` carries the tests' record. An op's last line there is its digest today.
set(history ${PROJECT_SOURCE_DIR}/tests/digests/history.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${history})
file(STRINGS ${history} digests REGEX "^[0-9a-f]+ ")
list(TRANSFORM digests REPLACE "(.+) (.+)" "{0x\\1, \"\\2\"},\n")
list(JOIN digests "" digests)
file(CONFIGURE OUTPUT digest_history.inc CONTENT "${digests}")

# The tests link these objects a second time, with faulty kernels.
add_library(ik_command OBJECT main.c command_line.c info.c digest.c verify.c reproducer.c)
target_link_libraries(ik_command PUBLIC ik_cases ik_sleef)
target_include_directories(ik_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(isokern-command)
target_link_libraries(isokern-command PRIVATE ik_command)
set_target_properties(isokern-command PROPERTIES OUTPUT_NAME isokern INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS isokern-command)

# For scripts/record-api. It is not installed.
add_executable(print-catalogue print_catalogue.c)
target_link_libraries(print-catalogue PRIVATE isokern_static ik_private)
