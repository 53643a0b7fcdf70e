cairn_test_program(command_line cairn_cli_values cairn_io cairn_test_gpu cairn_test_references cairn_test_scenes)
add_dependencies(command_line_test cairn)
foreach(backend cpu cuda)
  cairn_register_test(command_line.${backend} command_line_test CAIRN_TEST_BACKEND=${backend})
endforeach()

# Debian's Python packages are for its own interpreter.
find_program(CAIRN_PYTHON python3 HINTS /usr/bin)
add_test(NAME numpy_and_astropy COMMAND ${CAIRN_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_methods.py $<TARGET_FILE:cairn>)
set_tests_properties(numpy_and_astropy PROPERTIES SKIP_RETURN_CODE 77)
