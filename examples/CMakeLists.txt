find_package(ZLIB REQUIRED)
add_executable(fashion-mnist fashion_mnist/main.c fashion_mnist/network.c fashion_mnist/dataset.c)
target_link_libraries(fashion-mnist PRIVATE isokern ZLIB::ZLIB)
