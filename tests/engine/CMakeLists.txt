cairn_test(calibration cairn_engine)
cairn_test(focus_stack cairn_engine)
cairn_test(jobs cairn_engine cairn_test_references)
cairn_test(preview cairn_engine cairn_test_references)

cairn_test(scene cairn_engine cairn_test_scenes)
cairn_test(recipe cairn_engine)
# Compiled in, since a bundle's tests run without the source.
file(READ version-1.cairn CAIRN_RECIPE_VERSION_1)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS version-1.cairn)
file(CONFIGURE OUTPUT generated/recipe_version_1.hpp @ONLY
     CONTENT "inline constexpr const char* kRecipeVersion1 = R\"json(@CAIRN_RECIPE_VERSION_1@)json\";\n")
target_include_directories(recipe_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)

cairn_test_program(gpu_faults cairn_engine cairn_test_gpu cairn_test_references)
foreach(backend fake cuda)
  cairn_register_test(gpu_faults.${backend} gpu_faults_test CAIRN_TEST_BACKEND=${backend})
endforeach()

cairn_test(methods cairn_engine cairn_test_gpu cairn_test_references)
cairn_test(live_stack cairn_engine cairn_test_gpu cairn_test_references)
