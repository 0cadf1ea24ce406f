find_package(OpenSSL 3 REQUIRED)
find_package(pugixml REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLiteCpp REQUIRED)

gridmarket_layer(nodes)
target_link_libraries(gridmarket_nodes
  PUBLIC gridmarket::actors gridmarket::formats
  PRIVATE LibArchive::LibArchive OpenSSL::SSL pugixml::pugixml spdlog::spdlog_header_only SQLiteCpp
    Threads::Threads)

# Only the core, which formats metrics: each shared library slows the start of every command.
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)
target_link_libraries(gridmarket_nodes PRIVATE PkgConfig::prometheus)
gridmarket_embed(gridmarket_nodes live_js dashboard/live.js)
# Beast is slow to compile, and its macros and names stay out of the other files.
set_source_files_properties(dashboard/web_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(execution)
