find_library(LIBCSV csv REQUIRED)
find_package(LibArchive REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(tomlplusplus REQUIRED)

gridmarket_layer(formats)
target_link_libraries(gridmarket_formats
  PUBLIC gridmarket::market nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
target_link_libraries(gridmarket_formats PRIVATE ${LIBCSV} LibArchive::LibArchive pugixml::pugixml)
