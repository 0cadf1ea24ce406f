# Carries files inside the program, so that it needs nothing beside it at run time.

# gridmarket_embed(TARGET NAME FILE) gives TARGET's sources the header "embedded/NAME.hpp", whose
# function gridmarket::embedded::NAME() returns the bytes of FILE.
function(gridmarket_embed target name file)
  get_filename_component(file ${file} ABSOLUTE)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  file(CONFIGURE OUTPUT ${folder}/${name}.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace gridmarket::embedded {
std::string_view @name@();
}
]])
  file(CONFIGURE OUTPUT ${folder}/${name}.cpp @ONLY CONTENT [[
#include "@name@.hpp"
asm(".pushsection .rodata\n"
    "gridmarket_@name@_begin: .incbin \"@file@\"\n"
    "gridmarket_@name@_end: .popsection");
extern "C" __attribute__((visibility("hidden"))) const char gridmarket_@name@_begin[];
extern "C" __attribute__((visibility("hidden"))) const char gridmarket_@name@_end[];
std::string_view gridmarket::embedded::@name@() {
  return {&gridmarket_@name@_begin[0], &gridmarket_@name@_end[0]};
}
]])
  set_source_files_properties(${folder}/${name}.cpp PROPERTIES
    OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${folder}/${name}.cpp)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
