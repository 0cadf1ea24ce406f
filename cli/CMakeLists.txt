find_package(CLI11 REQUIRED)

gridmarket_layer(cli)
target_compile_definitions(gridmarket_cli PRIVATE GRIDMARKET_VERSION="${PROJECT_VERSION}")
target_link_libraries(gridmarket_cli PRIVATE CLI11::CLI11
  PUBLIC gridmarket::formats gridmarket::nodes gridmarket::sims)

add_executable(gridmarket main.cpp)
target_link_libraries(gridmarket PRIVATE gridmarket::cli)
add_custom_command(TARGET gridmarket POST_BUILD
  COMMAND gridmarket manual .
  COMMAND gzip --force --best --no-name gridmarket.1)
