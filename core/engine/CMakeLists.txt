find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_library(CAIRN_LIBDEFLATE deflate REQUIRED)

# The headers here are what the window and the command line call; the subfolders hold the workings.
cairn_library(engine
  cost.cpp
  depth.cpp
  device_pool.cpp
  each_job.cpp
  focus_stack.cpp
  frame_group.cpp
  frame_preparer.cpp
  job_log.cpp
  live_stack.cpp
  preview.cpp
  recipe_command.cpp
  recipe_embedding.cpp
  recipe_file.cpp
  recipe_inputs.cpp
  result.cpp
  sample_batch.cpp
  scene.cpp
  self_test.cpp
  self_test_geometry.cpp
  stack_job.cpp
  calibration/calibration_check.cpp
  calibration/calibrator.cpp
  calibration/hot_pixels.cpp
  frames/aligned_frames.cpp
  frames/batch.cpp
  frames/frame_ranking.cpp
  frames/frame_stream.cpp
  frames/frame_supply.cpp
  frames/frame_survey.cpp
  frames/parallel_work.cpp
  frames/reference_choice.cpp
  recipes/fingerprint.cpp
  recipes/json_field.cpp
  recipes/recipe_paths.cpp
  recipes/recipe_read.cpp
  recipes/recipe_write.cpp
  scene/census.cpp
  scene/likeness.cpp
  scene/microscope.cpp
  scene/overlay.cpp
  scene/photographs.cpp
  scene/recognition.cpp
  scene/screening.cpp
  scene/sky.cpp
  stack/exposures.cpp
  stack/flicker.cpp
  stack/frame_levels.cpp
  stack/frame_records.cpp
  stack/frame_store.cpp
  stack/held_stack.cpp
  stack/live_state.cpp
  stack/pixel_story.cpp
  stack/plain_frames.cpp
  stack/rejection_checks.cpp
  stack/side_results.cpp
  stack/stack_maker.cpp
  stack/stack_noise.cpp
  stack/stack_result.cpp
)
target_link_libraries(cairn_engine
  PUBLIC cairn_ops cairn_io
  PRIVATE cairn_align cairn_cpu fmt::fmt nlohmann_json::nlohmann_json TBB::tbb ${CAIRN_LIBDEFLATE})
cairn_check_by_calls(cairn_engine)
