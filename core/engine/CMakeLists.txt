find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_library(CAIRN_LIBDEFLATE deflate REQUIRED)

# One library, since programs link it by this name. Each folder uses only those before it; .ci/layers.py checks.
cairn_library_of_folders(engine ../recipe ../runtime ../catalog ../calibrate ../prepare ../analysis ../scene
                         ../groups ../stack ../output .)
target_link_libraries(cairn_engine
  PUBLIC cairn_steps cairn_io
  PRIVATE cairn_align cairn_cpu fmt::fmt nlohmann_json::nlohmann_json TBB::tbb ${CAIRN_LIBDEFLATE})
cairn_check_by_calls(cairn_engine)
