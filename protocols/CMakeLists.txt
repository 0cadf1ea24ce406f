find_package(cereal REQUIRED)

gridmarket_layer(protocols)
target_link_libraries(gridmarket_protocols PUBLIC gridmarket::market cereal::cereal)
