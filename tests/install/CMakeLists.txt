# Under a sanitizer, the outside program needs this build's flags to link with its libraries.
string(TOUPPER ${CMAKE_BUILD_TYPE} type)
foreach(check
    an_ordinary_user_simulates_and_trades
    an_outside_program_runs_its_own_policy
    the_man_page_has_every_command_and_option
    the_shells_complete_commands_options_and_choices
    systemd_accepts_the_unit
    the_package_names_what_it_needs)
  add_test(NAME install.${check}
           COMMAND ${sanitized} ${CMAKE_CURRENT_SOURCE_DIR}/installed ${PROJECT_BINARY_DIR} ${check})
  set_tests_properties(install.${check} PROPERTIES
    TIMEOUT 900 ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS_${type}}")
endforeach()
