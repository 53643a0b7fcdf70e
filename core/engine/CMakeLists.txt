find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_library(CAIRN_LIBDEFLATE deflate REQUIRED)

cairn_library(engine
  aligned_frames.cpp
  batch.cpp
  calibration_check.cpp
  calibrator.cpp
  cost.cpp
  depth.cpp
  device_pool.cpp
  each_job.cpp
  flicker.cpp
  focus_stack.cpp
  frame_group.cpp
  frame_levels.cpp
  frame_preparer.cpp
  frame_ranking.cpp
  frame_records.cpp
  frame_store.cpp
  frame_stream.cpp
  frame_supply.cpp
  frame_survey.cpp
  held_stack.cpp
  hot_pixels.cpp
  job_log.cpp
  live_stack.cpp
  live_state.cpp
  pixel_story.cpp
  preview.cpp
  reference_choice.cpp
  result.cpp
  sample_batch.cpp
  self_test.cpp
  self_test_geometry.cpp
  side_results.cpp
  stack_job.cpp
  stack_maker.cpp
  stack_noise.cpp
  stack_result.cpp
)
target_link_libraries(cairn_engine PUBLIC cairn_ops cairn_io PRIVATE cairn_align cairn_cpu TBB::tbb)

target_sources(cairn_engine PRIVATE
  fingerprint.cpp json_field.cpp recipe_command.cpp recipe_embedding.cpp recipe_file.cpp recipe_inputs.cpp
  recipe_paths.cpp recipe_read.cpp recipe_write.cpp
  scene.cpp scene/census.cpp scene/likeness.cpp scene/microscope.cpp scene/overlay.cpp scene/photographs.cpp
  scene/recognition.cpp scene/screening.cpp scene/sky.cpp)
target_link_libraries(cairn_engine PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${CAIRN_LIBDEFLATE})
# These are slow to optimise, and run once.
set_source_files_properties(json_field.cpp recipe_read.cpp recipe_write.cpp PROPERTIES COMPILE_OPTIONS -O1)
