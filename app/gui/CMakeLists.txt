find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_executable(cairn-gui main.cpp)
cairn_source_settings(cairn-gui)
target_link_libraries(cairn-gui PRIVATE cairn_ui cairn_gpu_choice)
cairn_build_for_compile_time(cairn-gui)
