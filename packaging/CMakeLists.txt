# What `cmake --install` installs, and the two Debian packages that `cpack` makes of it.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(notices.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(data ${CMAKE_INSTALL_DATADIR})
set(manual ${PROJECT_BINARY_DIR}/cli)
install(TARGETS gridmarket)
install(FILES ${manual}/gridmarket.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${manual}/gridmarket.bash DESTINATION ${data}/bash-completion/completions
        RENAME gridmarket)
install(FILES ${manual}/gridmarket.fish DESTINATION ${data}/fish/vendor_completions.d)
install(FILES gridmarket.service DESTINATION ${data}/systemd/user)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC OPTIONAL)
install(DIRECTORY ../docs ../examples TYPE DOC)

set(notices ${CMAKE_CURRENT_BINARY_DIR}/copyright)
gridmarket_write_notices(${notices})
install(FILES ${notices} TYPE DOC)
install(FILES ${notices} DESTINATION ${data}/doc/libgridmarket-dev COMPONENT library)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/gridmarket)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/gridmarket)
foreach(layer market protocols actors formats sims)
  install(TARGETS gridmarket_${layer} EXPORT gridmarket-targets COMPONENT library
          INCLUDES DESTINATION ${headers})
  install(DIRECTORY ../${layer} DESTINATION ${headers} COMPONENT library
          FILES_MATCHING PATTERN *.hpp)
endforeach()
# An outside policy's arithmetic, too, is then the same on every processor.
target_compile_options(gridmarket_market INTERFACE $<INSTALL_INTERFACE:-ffp-contract=off>)
install(EXPORT gridmarket-targets NAMESPACE gridmarket:: DESTINATION ${package} COMPONENT library)
write_basic_package_version_file(gridmarket-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES gridmarket-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gridmarket-config-version.cmake
        DESTINATION ${package} COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "gridmarket's maintainers")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME gridmarket)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "Simulates markets for computing, and trades on one between real machines.")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS bubblewrap)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "skopeo, umoci, slirp4netns")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS slurm-client)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libgridmarket-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The simulator as a C++ library, for policies of your own.")
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS
  libarchive-dev libboost-dev libcaf-dev libcereal-dev libcsv-dev libfmt-dev libmuparser-dev
  libpcg-cpp-dev libpugixml-dev libtomlplusplus-dev nlohmann-json3-dev robin-map-dev zlib1g-dev)
include(CPack)
