gridmarket_layer(sims)
target_link_libraries(gridmarket_sims PUBLIC gridmarket::actors gridmarket::formats)
target_compile_definitions(gridmarket_sims PRIVATE GRIDMARKET_VERSION="${PROJECT_VERSION}")
gridmarket_embed(gridmarket_sims dirssg_toml ${PROJECT_SOURCE_DIR}/examples/dirssg.toml)
# Statistics in doubles are the same on every processor; in long doubles they are not.
target_compile_definitions(gridmarket_sims PRIVATE BOOST_MATH_PROMOTE_DOUBLE_POLICY=false)
target_link_options(gridmarket_sims INTERFACE LINKER:--build-id)
