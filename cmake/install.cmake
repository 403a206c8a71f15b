include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/stable_list)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/debuggers/ DESTINATION ${CMAKE_INSTALL_DATADIR}/stable_list
        PATTERN __pycache__ EXCLUDE)
set(natvis ${CMAKE_INSTALL_DATADIR}/stable_list/stable_list.natvis)
target_sources(stable_list INTERFACE $<INSTALL_INTERFACE:${natvis}>)
target_link_options(stable_list INTERFACE
                    "$<INSTALL_INTERFACE:$<$<CXX_COMPILER_ID:MSVC>:/NATVIS:$<INSTALL_PREFIX>/${natvis}>>")
install(TARGETS stable_list EXPORT stable_list INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT stable_list NAMESPACE stable_list:: FILE stable_listConfig.cmake
        DESTINATION ${package_dir})

write_basic_package_version_file(${PROJECT_BINARY_DIR}/stable_listConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/stable_listConfigVersion.cmake DESTINATION ${package_dir})

# Relative to the file itself, so that an install can be moved.
set(pkg_config_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
file(RELATIVE_PATH way_to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/stable_list.pc.in stable_list.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/stable_list.pc DESTINATION ${pkg_config_dir})
