find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_library(CAIRN_LIBDEFLATE deflate REQUIRED)

# These leave the pixel work to others.
cairn_library_of_folders(plumbing ../recipe ../runtime ../catalog)
target_link_libraries(cairn_plumbing
  PUBLIC cairn_steps cairn_io
  PRIVATE cairn_cpu fmt::fmt nlohmann_json::nlohmann_json TBB::tbb ${CAIRN_LIBDEFLATE})
cairn_build_for_compile_time(cairn_plumbing)

# Programs link it by this name. Each folder uses only those before it; .ci/layers.py checks.
cairn_library_of_folders(engine ../calibrate ../prepare ../analysis ../scene ../groups ../stack ../compose ../output .)
target_link_libraries(cairn_engine PUBLIC cairn_plumbing PRIVATE cairn_align cairn_cpu fmt::fmt TBB::tbb)
cairn_check_by_calls(cairn_engine)
