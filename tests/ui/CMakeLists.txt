find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_library(cairn_test_window STATIC window_rig.cpp window_scenes.cpp)
target_link_libraries(cairn_test_window PUBLIC cairn_ui cairn_io cairn_test_gpu cairn_test_support)

cairn_test(window_models cairn_ui)

# Each runs on the fake device, and again on a real GPU where there is one.
foreach(name window_batch window_preview)
  cairn_test(${name} cairn_test_window)
  cairn_register_test(${name}_cuda ${name}_test CAIRN_TEST_BACKEND=cuda)
endforeach()

cairn_test(window_live cairn_test_window)
cairn_test(window_habits cairn_test_window)
cairn_test_program(window_scale cairn_test_window)
cairn_register_test(window_at_150 window_scale_test QT_SCALE_FACTOR=1.5)
cairn_register_test(window_at_200 window_scale_test QT_SCALE_FACTOR=2)

foreach(name slider_bench window_bench)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE cairn_ui cairn_io cairn_gpu_choice)
endforeach()
