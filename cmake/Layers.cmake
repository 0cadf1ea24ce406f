# Compiler settings, and the function that makes a folder one layer of the product.

# Without contraction, floating-point results are the same on every processor.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
# GCC 12 reports these inside the standard library's own strings and variants.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
add_link_options(LINKER:--as-needed)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# gridmarket_layer(NAME) builds every source file under the current folder as gridmarket::NAME.
# Its include path holds this folder alone, so a layer sees only the layers that it links.
function(gridmarket_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(gridmarket_${name} STATIC ${sources})
  add_library(gridmarket::${name} ALIAS gridmarket_${name})
  set_target_properties(gridmarket_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(gridmarket_${name} PUBLIC cxx_std_20)

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(gridmarket_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
endfunction()
