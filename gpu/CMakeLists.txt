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
  cairn_fat_binary(step_kernels)
  cairn_fat_binary(stage_kernels)
  set_source_files_properties(cuda/fat_binaries.S PROPERTIES
    OBJECT_DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/step_kernels.fatbin;${CMAKE_CURRENT_BINARY_DIR}/stage_kernels.fatbin"
    COMPILE_DEFINITIONS CAIRN_READ_ONLY_SECTION=$<IF:$<PLATFORM_ID:Windows>,.rdata,.rodata>
    COMPILE_OPTIONS "-Wa,-I,${CMAKE_CURRENT_BINARY_DIR};$<$<PLATFORM_ID:Linux>:-Wa,--noexecstack>")
  cairn_library(cuda cuda/check.cpp cuda/cuda_device.cpp cuda/cuda_driver.cpp cuda/driver_api.cpp
                cuda/fat_binaries.S cuda/launch.cpp)
  target_link_libraries(cairn_cuda PUBLIC cairn_gpu)
  target_include_directories(cairn_cuda SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/cuda-include)
  list(JOIN CAIRN_CUDA_CAPABILITIES "," capabilities)
  set_source_files_properties(cuda/cuda_driver.cpp PROPERTIES COMPILE_DEFINITIONS
                              "CAIRN_CUDA_CAPABILITIES=${capabilities}")
endif()
