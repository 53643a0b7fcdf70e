find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

set(suites window_batch window_brush window_device_faults window_ending window_files window_finish window_groups
           window_habits window_live window_models window_preview window_random window_released window_text window_watching)
cairn_test_program(window SUITES ${suites} window_scale SOURCES window_monkey.cpp window_rig.cpp window_scenes.cpp
                   LINK cairn_ui cairn_io cairn_test_gpu cairn_test_references)
# Compiled in, since a bundle's tests run without the source.
file(GLOB released_files CONFIGURE_DEPENDS ../released/window/* ../released/stored/dark.fits ../released/stored/sky/*)
qt_add_resources(window_tests released PREFIX /released BASE ../released FILES ${released_files})
add_dependencies(window_tests cairn-gui)
cairn_tests(window ${suites})
# These run again on a real GPU, where there is one.
cairn_tests_on(window SUITES window_batch window_preview BACKENDS cuda)
cairn_test(window_at_150 window window_scale QT_SCALE_FACTOR=1.5)
cairn_test(window_at_200 window window_scale QT_SCALE_FACTOR=2)
if(WIN32)
  # They share one clipboard.
  set_tests_properties(window_finish window_groups window_habits window_random PROPERTIES RESOURCE_LOCK clipboard)
endif()
