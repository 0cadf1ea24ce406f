gridmarket_layer(sims)
target_link_libraries(gridmarket_sims PUBLIC gridmarket::actors gridmarket::formats)
