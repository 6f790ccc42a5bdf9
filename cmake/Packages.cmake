# `cpack` in the build folder makes a .deb and a tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The isokern authors")
set(CPACK_PACKAGE_CONTACT "The isokern authors")
set(CPACK_PACKAGE_DESCRIPTION "The libraries, their headers and the commands that check and time them.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsleef-dev, libdnnl-dev") # for static linking
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenblas0) # a baseline of isokern-bench
include(CPack)
