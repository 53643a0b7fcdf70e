find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
# Debian's Python packages are for its own interpreter.
find_program(CAIRN_PYTHON python3 HINTS /usr/bin)

# Tests are many and short, so they are built for compile time.
add_compile_options(-O1)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# cairn_runnable(variable target) names what scripts run for that program. For Windows, it starts Wine.
function(cairn_runnable variable target)
  set(${variable} $<TARGET_FILE:${target}> PARENT_SCOPE)
  if(WIN32)
    set(script ${PROJECT_BINARY_DIR}/wine/${target})
    file(GENERATE OUTPUT ${script} CONTENT "#!/bin/sh\nexec wine '$<TARGET_FILE:${target}>' \"$@\"\n"
         FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
    set(${variable} ${script} PARENT_SCOPE)
  endif()
endfunction()

cairn_runnable(CAIRN_PROGRAM cairn)
if(WIN32)
  set(CMAKE_CROSSCOMPILING_EMULATOR wine)
  cairn_link_libraries_into(${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

# cairn_skipped_tests(reason tests...) shows them as skipped.
function(cairn_skipped_tests reason)
  foreach(test ${ARGN})
    add_test(NAME ${test} COMMAND sh -c "echo \"SKIP: ${reason}\"; exit 77")
    set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# cairn_test_program(name SUITES suites... [SOURCES files...] [LINK libraries...]) builds the program <name>_tests
# from each <suite>_test.cpp.
function(cairn_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SUITES;SOURCES;LINK")
  list(TRANSFORM arg_SUITES APPEND _test.cpp)
  add_executable(${name}_tests ${arg_SUITES} ${arg_SOURCES})
  cairn_build_in_units(${name}_tests)
  cairn_build_for_compile_time(${name}_tests)
  set_target_properties(${name}_tests PROPERTIES AUTOMOC ON)
  target_link_libraries(${name}_tests PRIVATE cairn_test_main ${arg_LINK})
  if(WIN32)
    cairn_windows_resources(${name}_tests Tests)
  endif()
endfunction()

# The list lets a bundle run the tests without CTest.
set(CAIRN_TEST_LIST ${CMAKE_CURRENT_BINARY_DIR}/list.txt)
file(WRITE ${CAIRN_TEST_LIST} "")

# cairn_test(test program suite [VARIABLE=value...]) runs one suite under that name.
function(cairn_test test program suite)
  string(JOIN " " line ${test} ${program}_tests ${suite} ${ARGN})
  file(APPEND ${CAIRN_TEST_LIST} "${line}\n")
  set(settings ${ARGN})
  if(WIN32)
    # Wine hands on a variable of Qt only with this prefix.
    list(TRANSFORM settings REPLACE "^QT_" WINEQT_)
  endif()
  add_test(NAME ${test} COMMAND ${program}_tests ${suite})
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS ${program}
                                          ENVIRONMENT "QT_QPA_PLATFORM=offscreen;${settings}")
endfunction()

# cairn_tests(program suites...) runs each suite once.
function(cairn_tests program)
  foreach(suite ${ARGN})
    cairn_test(${suite} ${program} ${suite})
  endforeach()
endfunction()

# cairn_tests_on(program SUITES suites... BACKENDS cpu|fake|cuda...) runs each as <suite>.<backend>.
function(cairn_tests_on program)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SUITES;BACKENDS")
  foreach(suite ${arg_SUITES})
    foreach(backend ${arg_BACKENDS})
      cairn_test(${suite}.${backend} ${program} ${suite} CAIRN_TEST_BACKEND=${backend})
    endforeach()
  endforeach()
endfunction()

# cairn_script_tests(folder groups...) runs each <group>_test.py on the command line's program.
function(cairn_script_tests folder)
  foreach(group ${ARGN})
    add_test(NAME ${folder}.${group} COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${group}_test.py)
    set_tests_properties(${folder}.${group} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS ${folder}
      ENVIRONMENT "CAIRN_PROGRAM=${CAIRN_PROGRAM};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/steps")
  endforeach()
endfunction()

add_subdirectory(support)
add_subdirectory(io)
add_subdirectory(cameras)
add_subdirectory(align)
add_subdirectory(scenes)
add_subdirectory(backend)
add_subdirectory(engine)
add_subdirectory(app)
add_subdirectory(levels)
add_subdirectory(steps)
add_subdirectory(methods)
add_subdirectory(released)
add_subdirectory(groups)
add_subdirectory(fuzz)
add_subdirectory(ui)
