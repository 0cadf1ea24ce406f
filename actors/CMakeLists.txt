find_library(CAF_CORE caf_core REQUIRED)

gridmarket_layer(actors)
target_link_libraries(gridmarket_actors
  PUBLIC gridmarket::protocols
  PRIVATE ${CAF_CORE} Threads::Threads)
# Every simulated message runs through this layer.
target_compile_options(gridmarket_actors PRIVATE $<$<CONFIG:Release>:-O3>)
