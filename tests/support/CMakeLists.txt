string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
add_library(cairn_test_support STATIC environment.cpp images.cpp system_${system}.cpp)
cairn_build_in_units(cairn_test_support)
target_link_libraries(cairn_test_support PUBLIC cairn_image Qt6::Test)

add_library(cairn_test_main STATIC main.cpp)
cairn_build_in_units(cairn_test_main)
target_link_libraries(cairn_test_main PUBLIC cairn_test_support)

add_library(cairn_test_gpu STATIC fake_device.cpp fake_gpu.cpp)
cairn_build_in_units(cairn_test_gpu)
target_link_libraries(cairn_test_gpu PUBLIC cairn_test_support cairn_gpu PRIVATE cairn_gpu_choice)
# It runs whole kernels, which read samples as packed words.
set_source_files_properties(fake_device.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-strict-aliasing")
if(CAIRN_HAS_CUDA)
  target_compile_definitions(cairn_test_gpu PRIVATE CAIRN_HAS_CUDA)
  target_link_libraries(cairn_test_gpu PRIVATE cairn_cuda)
endif()

add_library(cairn_test_references STATIC method_references.cpp references.cpp scenes.cpp)
cairn_build_in_units(cairn_test_references)
target_link_libraries(cairn_test_references PUBLIC cairn_test_support cairn_steps)
target_compile_options(cairn_test_references PRIVATE -O2)
