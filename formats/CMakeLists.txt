find_library(LIBCSV csv REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

gridmarket_layer(formats)
target_link_libraries(gridmarket_formats
  PUBLIC gridmarket::market nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_link_libraries(gridmarket_formats
  PRIVATE ${LIBCSV} LibArchive::LibArchive pugixml::pugixml ZLIB::ZLIB)

find_file(D3_SCRIPT d3.min.js PATHS /usr/share/nodejs/d3/dist REQUIRED)
gridmarket_embed(gridmarket_formats d3_js ${D3_SCRIPT})
foreach(file page.html page.css page.js charts.js)
  string(MAKE_C_IDENTIFIER ${file} name)
  gridmarket_embed(gridmarket_formats ${name} charts/${file})
endforeach()
