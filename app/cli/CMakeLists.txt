find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

cairn_library(cli_values values.cpp)
target_link_libraries(cairn_cli_values PUBLIC cairn_engine)

add_executable(cairn console.cpp job_command.cpp json_output.cpp main.cpp options.cpp query_commands.cpp
                     orders.cpp plan_command.cpp stack_command.cpp pages.cpp replay.cpp syntax.cpp
                     watch_command.cpp)
cairn_source_settings(cairn)
target_link_libraries(cairn PRIVATE cairn_cli_values cairn_engine cairn_gpu_choice CLI11::CLI11 fmt::fmt
                                    nlohmann_json::nlohmann_json TBB::tbb)
cairn_build_for_compile_time(cairn)

if(WIN32)
  cairn_windows_resources(cairn "Cairn's command line")
  return()
endif()

set(pages ${PROJECT_BINARY_DIR}/installer)
add_custom_command(TARGET cairn POST_BUILD VERBATIM
                   COMMAND cairn --manual-page > ${pages}/cairn.1
                   COMMAND gzip -9nf ${pages}/cairn.1
                   COMMAND cairn --completion > ${pages}/completion.bash)
