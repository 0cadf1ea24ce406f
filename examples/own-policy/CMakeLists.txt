cmake_minimum_required(VERSION 3.25)
project(own_policy CXX)

find_package(gridmarket 0.1 REQUIRED)

add_executable(own_policy main.cpp)
target_link_libraries(own_policy PRIVATE gridmarket::sims)
