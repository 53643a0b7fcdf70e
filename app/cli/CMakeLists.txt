find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

cairn_library(cli_values values.cpp)
target_link_libraries(cairn_cli_values PUBLIC cairn_steps PRIVATE cairn_io)

add_executable(cairn console.cpp job_command.cpp json_output.cpp main.cpp options.cpp query_commands.cpp
                     automatic.cpp replay.cpp)
cairn_source_settings(cairn)
target_link_libraries(cairn PRIVATE cairn_cli_values cairn_engine cairn_gpu_choice CLI11::CLI11 fmt::fmt
                                    nlohmann_json::nlohmann_json TBB::tbb)
cairn_build_for_compile_time(cairn)
