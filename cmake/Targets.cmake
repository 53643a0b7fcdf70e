# Compiler settings, and the functions that declare each folder's targets.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

find_program(CAIRN_CCACHE ccache)
if(CAIRN_CCACHE)
  # Without this setting ccache passes over whatever uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CAIRN_CCACHE})
endif()

function(cairn_cxx_options)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${ARGN}>")
endfunction()

# A fused multiply-add rounds once instead of twice, so allowing it would make results depend on the processor.
cairn_cxx_options(-ffp-contract=off)
# Without traps and errno the compiler may vectorise comparisons and roots of floats; no result changes.
cairn_cxx_options(-fno-trapping-math -fno-math-errno)
# Qt asks for -fPIC, and one precompiled header serves all only if all have it.
cairn_cxx_options(-fPIC -fno-semantic-interposition)
cairn_cxx_options(-Wall -Wextra -Wshadow)
# Tables are switches, so a value without its row must never compile.
cairn_cxx_options(-Werror=switch)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes the source files of a unit for headers.
  cairn_cxx_options(-Wno-subobject-linkage -fpch-preprocess)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 sees an impossible overlap in "text" + std::string, under one of these names after another.
    cairn_cxx_options(-Wno-restrict -Wno-array-bounds -Wno-stringop-overflow)
  endif()
else()
  cairn_cxx_options("SHELL:-Xclang -fno-pch-timestamp")
endif()
add_link_options(LINKER:--as-needed)

# Every processor with SSSE3 that is still in use has SSE4 too.
set(CAIRN_UNUSED_SIMD HWY_SSSE3)

# Gives the target the headers that `holder` has precompiled, with any further options.
function(cairn_use_standard_headers target holder)
  if(NOT TARGET ${holder})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/nothing.cpp CONTENT "")
    add_library(${holder} OBJECT ${PROJECT_BINARY_DIR}/nothing.cpp)
    set(headers algorithm array atomic charconv chrono cmath condition_variable deque filesystem fstream functional
                future map memory mutex numeric optional random set span sstream stop_token string thread
                unordered_map variant vector)
    list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
    target_precompile_headers(${holder} PRIVATE ${headers})
    target_compile_options(${holder} PRIVATE ${ARGN})
  endif()
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${holder})
endfunction()

# Most of a file's build time goes on headers and templates that its neighbours use too. So the standard headers
# are parsed once, and each folder is one unit, in which names must differ. Highway's files include themselves,
# and stay apart.
function(cairn_build_in_units target)
  cairn_use_standard_headers(${target} cairn_standard_headers)

  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_hwy\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${target}_${folder})
  endforeach()
endfunction()

# For code that leaves the pixel work to others.
function(cairn_build_for_compile_time target)
  if(CAIRN_SANITIZE)
    cairn_use_standard_headers(${target} cairn_unoptimised_headers -O0)
    target_compile_options(${target} PRIVATE -O0)
    cairn_check_by_calls(${target})
  else()
    target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  endif()
endfunction()

function(cairn_source_settings target)
  cairn_build_in_units(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${CAIRN_WERROR})
endfunction()

# cairn_library(name sources...) declares the static library cairn_<name>.
function(cairn_library name)
  add_library(cairn_${name} STATIC ${ARGN})
  cairn_source_settings(cairn_${name})
endfunction()

# cairn_library_of_folders(name folders...) does so with every source file in those folders and below.
function(cairn_library_of_folders name)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  cairn_library(${name} ${sources})
endfunction()
