add_executable(bench_matching EXCLUDE_FROM_ALL matching.cpp)
target_include_directories(bench_matching PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_matching PRIVATE gridmarket::market)
