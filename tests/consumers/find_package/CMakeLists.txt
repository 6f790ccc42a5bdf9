cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

find_package(isokern 0.1 REQUIRED)

add_executable(shared ../example.c)
target_link_libraries(shared PRIVATE isokern::isokern)
add_executable(static ../example.c)
target_link_libraries(static PRIVATE isokern::isokern_static)
add_executable(from_cpp example.cpp)
target_link_libraries(from_cpp PRIVATE isokern::isokern)
