find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

cairn_library(ui
  actions.cpp
  application.cpp
  history.cpp
  main_window.cpp
  main_window_actions.cpp
  names.cpp
  preferences.cpp
  report_text.cpp
  session.cpp
  session_saving.cpp
  session_stacking.cpp
  text.cpp
  theme.cpp
  viewer.cpp
  flows/opening.cpp
  flows/recovery.cpp
  flows/saving.cpp
  models/frame_list.cpp
  models/frame_list_recipe.cpp
  models/histogram.cpp
  models/message_log.cpp
  models/quality_table.cpp
  models/viewport.cpp
  widgets/about_dialog.cpp
  widgets/banner.cpp
  widgets/canvas_painting.cpp
  widgets/device_panel.cpp
  widgets/dot_plot.cpp
  widgets/empty_pane.cpp
  widgets/frame_delegate.cpp
  widgets/frame_panel.cpp
  widgets/histogram_view.cpp
  widgets/image_canvas.cpp
  widgets/inspector.cpp
  widgets/manual_dialog.cpp
  widgets/parts.cpp
  widgets/preview_pane.cpp
  widgets/quality_panel.cpp
  widgets/radius_control.cpp
  widgets/result_handle.cpp
  widgets/save_dialog.cpp
  widgets/scene_card.cpp
  widgets/settings_panel.cpp
  widgets/shortcuts_dialog.cpp
  widgets/stack_section.cpp
  widgets/status_panel.cpp
  widgets/value_slider.cpp
  widgets/workspace.cpp
  workers/device_monitor.cpp
  workers/file_stamps.cpp
  workers/frame_scanner.cpp
  workers/job_runner.cpp
  workers/live_runner.cpp
  workers/overlay_worker.cpp
  workers/preview_worker.cpp
  workers/worker.cpp)
set_target_properties(cairn_ui PROPERTIES AUTOMOC ON)
cairn_build_for_compile_time(cairn_ui)
target_link_libraries(cairn_ui PUBLIC cairn_engine Qt6::Widgets)

set(resources icons/cairn-32.png icons/cairn-64.png icons/cairn-256.png
              theme/chevron.png theme/chevron-dark.png theme/style.qss theme/tick.png theme/tick-light.png)
list(TRANSFORM resources PREPEND ${PROJECT_SOURCE_DIR}/resources/)
qt_add_resources(cairn_ui cairn_resources PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${resources})

file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/manual/*.md ${PROJECT_SOURCE_DIR}/docs/manual/*.png)
qt_add_resources(cairn_ui cairn_manual PREFIX / BASE ${PROJECT_SOURCE_DIR}/docs FILES ${manual})
