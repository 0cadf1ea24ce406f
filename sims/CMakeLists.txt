gridmarket_layer(sims)
target_link_libraries(gridmarket_sims PUBLIC gridmarket::actors gridmarket::formats)
target_compile_definitions(gridmarket_sims PRIVATE GRIDMARKET_VERSION="${PROJECT_VERSION}")
gridmarket_embed(gridmarket_sims dirssg_toml ${PROJECT_SOURCE_DIR}/examples/dirssg.toml)
