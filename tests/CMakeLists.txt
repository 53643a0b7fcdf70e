find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

# Tests are many and short, so they are built for compile time.
add_compile_options(-O1)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# cairn_test_program(name libraries...) builds <name>_test.cpp.
function(cairn_test_program name)
  add_executable(${name}_test ${name}_test.cpp)
  set_target_properties(${name}_test PROPERTIES AUTOMOC ON)
  target_link_libraries(${name}_test PRIVATE cairn_test_support ${ARGN})
endfunction()

# The list lets a bundle run the tests without CTest.
set(CAIRN_TEST_LIST ${CMAKE_CURRENT_BINARY_DIR}/list.txt)
file(WRITE ${CAIRN_TEST_LIST} "")

function(cairn_register_test test program)
  string(JOIN " " line ${test} ${program} ${ARGN})
  file(APPEND ${CAIRN_TEST_LIST} "${line}\n")
  add_test(NAME ${test} COMMAND ${program})
  set_tests_properties(${test} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                                          ENVIRONMENT "QT_QPA_PLATFORM=offscreen;${ARGN}")
endfunction()

# cairn_test(name libraries...) builds <name>_test.cpp and runs it once.
function(cairn_test name)
  cairn_test_program(${name} ${ARGN})
  cairn_register_test(${name} ${name}_test)
endfunction()

add_subdirectory(support)
add_subdirectory(image)
add_subdirectory(io)
add_subdirectory(ops)
add_subdirectory(align)
add_subdirectory(backend)
add_subdirectory(engine)
add_subdirectory(app)
add_subdirectory(ui)
