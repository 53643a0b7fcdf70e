cairn_test_program(app SUITES command_line LINK cairn_cli_values cairn_io cairn_test_gpu cairn_test_references)
add_dependencies(app_tests cairn)
cairn_tests_on(app SUITES command_line BACKENDS cpu cuda)

add_test(NAME numpy_and_astropy COMMAND ${CAIRN_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_methods.py $<TARGET_FILE:cairn>)
set_tests_properties(numpy_and_astropy PROPERTIES SKIP_RETURN_CODE 77)
