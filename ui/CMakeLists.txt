find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

cairn_library_of_folders(ui .)
set_target_properties(cairn_ui PROPERTIES AUTOMOC ON)
cairn_build_for_compile_time(cairn_ui)
target_link_libraries(cairn_ui PUBLIC cairn_engine Qt6::Widgets)

set(resources icons/cairn-32.png icons/cairn-64.png icons/cairn-256.png
              theme/chevron.png theme/chevron-dark.png theme/style.qss theme/tick.png theme/tick-light.png)
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/resources/)
qt_add_resources(cairn_ui cairn_resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/manual/*.md ${PROJECT_SOURCE_DIR}/docs/manual/*.png)
qt_add_resources(cairn_ui cairn_manual PREFIX / BASE ${PROJECT_SOURCE_DIR}/docs FILES ${manual})
