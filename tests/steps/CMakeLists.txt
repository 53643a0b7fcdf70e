foreach(group definitions pictures volumes commands)
  add_test(NAME steps.${group} COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${group}_test.py)
  set_tests_properties(steps.${group} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS steps
                                                 ENVIRONMENT CAIRN_PROGRAM=$<TARGET_FILE:cairn>)
endforeach()
