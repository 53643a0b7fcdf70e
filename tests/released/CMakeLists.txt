# As another project would: the released headers, and nothing linked but cairn_engine.
function(cairn_outside_program name)
  add_executable(${name} ${ARGN})
  cairn_build_in_units(${name})
  cairn_build_for_compile_time(${name})
  target_link_libraries(${name} PRIVATE cairn_engine)
endfunction()

cairn_outside_program(released_probe probe.cpp)
add_dependencies(released_probe cairn)
cairn_runnable(probe released_probe)
foreach(group pixels stored interface)
  add_test(NAME released.${group} COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${group}_test.py)
  set_tests_properties(released.${group} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS released
    ENVIRONMENT "CAIRN_PROGRAM=${CAIRN_PROGRAM};CAIRN_PROBE=${probe}")
endforeach()

cairn_outside_program(released_api api/main.cpp api/devices.cpp api/files.cpp api/images.cpp api/jobs.cpp
                      api/recipes.cpp api/scenes.cpp api/settings.cpp)
add_test(NAME released.api COMMAND released_api)
set_tests_properties(released.api PROPERTIES TIMEOUT 900 LABELS released)

cairn_test_program(released SUITES counters LINK cairn_engine cairn_test_gpu)
cairn_test(released.counters released counters)

find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)
add_library(released_window_driver MODULE EXCLUDE_FROM_ALL window_driver.cpp)
target_link_libraries(released_window_driver PRIVATE Qt6::Widgets)
set_target_properties(released_window_driver PROPERTIES PREFIX "")
