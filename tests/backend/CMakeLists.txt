# One contract suite, run on every back end.
set(contract stack combine morphology picture silent_failures scikit_image warp focus)
cairn_test_program(backend SUITES ${contract} plans SOURCES backend_test.cpp backend_test.hpp
                   LINK cairn_cpu cairn_io cairn_test_gpu cairn_test_references)
cairn_tests_on(backend SUITES ${contract} BACKENDS cpu fake cuda)
cairn_tests(backend plans)
