# Gives LibArchive::LibArchive, from the static library where there is one.
#
# The shared library loads libxml2 and ICU into every command, for a format that we never read.
option(GRIDMARKET_SHARED_LIBARCHIVE "Link the shared libarchive, which the system updates" OFF)

find_package(LibArchive REQUIRED)
find_library(LIBARCHIVE_STATIC libarchive.a)
if(LIBARCHIVE_STATIC AND NOT GRIDMARKET_SHARED_LIBARCHIVE)
  # Without --gc-sections, the formats that nothing calls would still ask for libxml2.
  set_target_properties(LibArchive::LibArchive PROPERTIES
    IMPORTED_LOCATION ${LIBARCHIVE_STATIC}
    INTERFACE_LINK_LIBRARIES "acl;bz2;lzma;nettle;z;zstd"
    INTERFACE_LINK_OPTIONS LINKER:--gc-sections)
endif()
