find_package(TBB REQUIRED)

cairn_library(engine
  aligned_frames.cpp
  batch.cpp
  cost.cpp
  depth.cpp
  device_pool.cpp
  each_job.cpp
  frame_group.cpp
  frame_preparer.cpp
  frame_ranking.cpp
  frame_records.cpp
  frame_stream.cpp
  frame_supply.cpp
  frame_survey.cpp
  job_log.cpp
  live_stack.cpp
  preview.cpp
  reference_choice.cpp
  result.cpp
  sample_batch.cpp
  self_test.cpp
  stack_job.cpp
)
target_link_libraries(cairn_engine PUBLIC cairn_ops cairn_io PRIVATE cairn_align cairn_cpu TBB::tbb)
