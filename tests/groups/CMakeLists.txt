foreach(suite folders plan stack)
  add_test(NAME groups.${suite} COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/group_${suite}_test.py)
  set_tests_properties(groups.${suite} PROPERTIES TIMEOUT 900 LABELS groups
    ENVIRONMENT "CAIRN_PROGRAM=${CAIRN_PROGRAM};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/released")
endforeach()
add_custom_target(groups_tests DEPENDS cairn)
