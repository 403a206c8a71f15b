# Installs the checkout that it lies in: vcpkg install stable-list --overlay-ports=packaging/vcpkg
set(VCPKG_BUILD_TYPE release) # there are only headers
get_filename_component(checkout "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

vcpkg_cmake_configure(SOURCE_PATH "${checkout}" DISABLE_PARALLEL_CONFIGURE
                      OPTIONS -DSTABLE_LIST_BUILD_TESTS=OFF -DSTABLE_LIST_BUILD_EXAMPLES=OFF)
vcpkg_cmake_install()
vcpkg_install_copyright(FILE_LIST "${checkout}/LICENSE")
file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
