find_package(nlohmann_json REQUIRED)

add_library(cairn_fuzz_targets STATIC file_targets.cpp text_targets.cpp)
cairn_build_in_units(cairn_fuzz_targets)
target_link_libraries(cairn_fuzz_targets PUBLIC cairn_io_fixtures PRIVATE cairn_cli_values)
target_include_directories(cairn_fuzz_targets PRIVATE ${PROJECT_BINARY_DIR}/tests/engine/generated)

if(CAIRN_SANITIZE STREQUAL "fuzz")
  # Of the engine only the recipe's text is needed, and the rest takes minutes to build.
  set(recipe_text json_field.cpp relative_paths.cpp json_read.cpp json_write.cpp)
  list(TRANSFORM recipe_text PREPEND ${PROJECT_SOURCE_DIR}/core/recipe/)
  add_executable(fuzzer fuzzer.cpp ${recipe_text})
  target_link_libraries(fuzzer PRIVATE cairn_fuzz_targets nlohmann_json::nlohmann_json)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  target_link_libraries(cairn_fuzz_targets PRIVATE cairn_engine)
  cairn_test_program(fuzz SUITES parsers LINK cairn_fuzz_targets)
  cairn_tests(fuzz parsers)
endif()
