cmake_minimum_required(VERSION 3.25)
project(gridmarket VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A peer-to-peer market for computing")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Embed.cmake)
include(cmake/Layers.cmake)

add_subdirectory(market)
add_subdirectory(formats)
add_subdirectory(protocols)
add_subdirectory(actors)
add_subdirectory(sims)
add_subdirectory(nodes)
add_subdirectory(cli)
add_subdirectory(bench)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
