foreach(group flux unfit_frames headers masters)
  add_test(NAME levels.${group} COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${group}_test.py)
  set_tests_properties(levels.${group} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS levels
                                                  ENVIRONMENT CAIRN_PROGRAM=${CAIRN_PROGRAM})
endforeach()
