# Planning, buffers and transfers need no CUDA, so their tests run everywhere.
cairn_library(gpu
  combine_plan.cpp
  device_preparer.cpp
  device_samples.cpp
  gpu_backend.cpp
  gpu_combiner.cpp
  gpu_developer.cpp
  gpu_focus.cpp
  gpu_stacker.cpp
  kernel_plan.cpp
  launch_plan.cpp
  queue.cpp
  requirements.cpp
)
target_link_libraries(cairn_gpu PUBLIC cairn_ops)

if(CAIRN_HAS_CUDA)
  cairn_library(cuda cuda/check.cpp cuda/cuda_device.cpp cuda/cuda_driver.cpp cuda/launch.cu cuda/launch_stage.cu)
  target_link_libraries(cairn_cuda PUBLIC cairn_gpu PRIVATE CUDA::cudart_static)
  list(JOIN CAIRN_CUDA_CAPABILITIES "," capabilities)
  set_source_files_properties(cuda/cuda_driver.cpp PROPERTIES COMPILE_DEFINITIONS
                              "CAIRN_CUDA_CAPABILITIES=${capabilities}")
endif()
