add_executable(isokern-sweep programs/sweep.c)
target_link_libraries(isokern-sweep PRIVATE ik_cases)
target_include_directories(isokern-sweep PRIVATE .)
