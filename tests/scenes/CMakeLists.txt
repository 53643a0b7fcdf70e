foreach(suite recognition result_check held_out)
  add_test(NAME scenes.${suite} COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${suite}_test.py)
  set_tests_properties(scenes.${suite} PROPERTIES ENVIRONMENT "CAIRN_PROGRAM=${CAIRN_PROGRAM};OPENBLAS_NUM_THREADS=1" TIMEOUT 900)
endforeach()
