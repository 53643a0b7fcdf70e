find_package(TBB REQUIRED)

set(suites calibration focus_stack frames jobs live_stack methods preview recipe running_stack scene staleness)
cairn_test_program(engine SUITES ${suites} gpu_faults night
                   LINK cairn_engine cairn_io_fixtures cairn_test_gpu cairn_test_references TBB::tbb)
# oneTBB has a function of that name.
target_compile_definitions(engine_tests PRIVATE QT_NO_EMIT)
cairn_tests(engine ${suites})
cairn_tests_on(engine SUITES gpu_faults night BACKENDS fake cuda)

# Compiled in, since a bundle's tests run without the source.
file(READ version-1.cairn CAIRN_RECIPE_VERSION_1)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS version-1.cairn)
file(CONFIGURE OUTPUT generated/recipe_version_1.hpp @ONLY
     CONTENT "inline constexpr const char* kRecipeVersion1 = R\"json(@CAIRN_RECIPE_VERSION_1@)json\";\n")
target_include_directories(engine_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
