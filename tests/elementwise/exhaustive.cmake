add_executable(isokern-exhaustive programs/exhaustive.c)
target_link_libraries(isokern-exhaustive PRIVATE ik_cases)
target_include_directories(isokern-exhaustive PRIVATE .)
