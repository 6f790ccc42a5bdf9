cmake_minimum_required(VERSION 3.21)
project(consumer C)

include(FetchContent)
FetchContent_Declare(isokern GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${REVISION})
FetchContent_MakeAvailable(isokern)

add_executable(shared ../example.c)
target_link_libraries(shared PRIVATE isokern::isokern)
add_executable(static ../example.c)
target_link_libraries(static PRIVATE isokern::isokern_static)
