# Gives gridmarket::sims, the simulator, and the layers under it.
include(CMakeFindDependencyMacro)
foreach(package Boost cereal fmt LibArchive muparser nlohmann_json pugixml Threads tomlplusplus ZLIB
                tsl-robin-map)
  find_dependency(${package})
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/gridmarket-targets.cmake)
