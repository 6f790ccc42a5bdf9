# The scenarios of programs/process.c, each in a process of its own.
add_executable(process programs/process.c)
target_link_libraries(process PRIVATE ik_cases)

# ik_add_scenario(<scenario> [<name=value>])
function(ik_add_scenario scenario)
    string(JOIN / name process ${scenario} ${ARGN})
    add_test(NAME ${name} COMMAND process ${scenario})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}" SKIP_RETURN_CODE 77)
endfunction()

foreach(setting THREAD_LIMIT=1 DYNAMIC=true MAX_ACTIVE_LEVELS=0)
    ik_add_scenario(product_on_each_engine OMP_${setting})
endforeach()

# Emulators and sanitizers have threads and mappings of their own.
if(CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS_DEBUG MATCHES "sanitize")
    return()
endif()
ik_add_scenario(only_threads_with_work_start)
ik_add_scenario(workers_escape_a_pinned_caller OMP_PROC_BIND=true)
ik_add_scenario(an_idle_worker_sleeps_and_is_not_waited_for)
ik_add_scenario(some_threads_cannot_start ISOKERN_THREADS=64)
ik_add_scenario(address_space_from_nothing_to_plenty ISOKERN_THREADS=3)

add_executable(loader programs/loader.c)
target_include_directories(loader PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(loader PRIVATE gomp ${CMAKE_DL_LIBS})
add_test(NAME process/loaded_after_a_fork_and_unloaded COMMAND loader $<TARGET_FILE:isokern>)
set_tests_properties(process/loaded_after_a_fork_and_unloaded PROPERTIES ENVIRONMENT ISOKERN_THREADS=2)
