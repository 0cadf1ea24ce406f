find_library(CAF_CORE caf_core REQUIRED)

gridmarket_layer(actors)
target_link_libraries(gridmarket_actors
  PUBLIC gridmarket::protocols
  PRIVATE ${CAF_CORE} Threads::Threads)
