find_package(LibArchive REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(spdlog REQUIRED)

gridmarket_layer(nodes)
target_link_libraries(gridmarket_nodes
  PUBLIC gridmarket::formats gridmarket::protocols
  PRIVATE LibArchive::LibArchive OpenSSL::SSL spdlog::spdlog Threads::Threads)

add_subdirectory(execution)
