find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(muparser REQUIRED)
find_package(tsl-robin-map REQUIRED)

gridmarket_layer(market)
target_link_libraries(gridmarket_market
  PUBLIC Boost::headers fmt::fmt tsl::robin_map
  PRIVATE muparser::muparser)
# Every simulated message runs through this layer.
target_compile_options(gridmarket_market PRIVATE $<$<CONFIG:Release>:-O3>)
