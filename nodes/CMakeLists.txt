find_package(LibArchive REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLiteCpp REQUIRED)

gridmarket_layer(nodes)
target_link_libraries(gridmarket_nodes
  PUBLIC gridmarket::actors gridmarket::formats
  PRIVATE LibArchive::LibArchive OpenSSL::SSL spdlog::spdlog SQLiteCpp Threads::Threads)

add_subdirectory(execution)
