# What a build for Windows adds. installer/windows/build configures it.

enable_language(RC)
# A unit has more sections than the usual object file holds. Stacks are as deep as on Linux.
cairn_cxx_options(-Wa,-mbig-obj)
add_link_options(LINKER:--stack,8388608)
add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _POSIX_THREAD_SAFE_FUNCTIONS _FILE_OFFSET_BITS=64)
# Qt asks for these, and one precompiled header serves all only if all have them.
add_compile_definitions(MINGW_HAS_SECURE_API=1 UNICODE _UNICODE WIN32 WIN64 _WIN64 _ENABLE_EXTENDED_ALIGNED_STORAGE)

# GCC 12.2 makes a path from text by the C library's code page, but text from a path in UTF-8. A copy of its header
# uses UTF-8 both ways, as later versions do.
find_file(path_header bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(READ ${path_header} text)
string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>"
       text "${text}")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/mended/bits/fs_path.h CONTENT "@text@" @ONLY)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/mended)

# cairn_windows_resources(program description) adds the icon, the version and the manifest.
function(cairn_windows_resources program description)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${program}.rc)
  configure_file(${PROJECT_SOURCE_DIR}/installer/windows/program.rc.in ${script} @ONLY)
  set_source_files_properties(${script} PROPERTIES OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/installer/windows/cairn.manifest)
  target_sources(${program} PRIVATE ${script})
endfunction()

# Windows looks for libraries beside the program.
function(cairn_link_libraries_into folder)
  file(GLOB libraries ${CMAKE_PREFIX_PATH}/bin/*.dll)
  foreach(name libstdc++-6 libgcc_s_seh-1 libwinpthread-1 zlib1)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}.dll OUTPUT_VARIABLE file
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND libraries ${file})
  endforeach()
  file(MAKE_DIRECTORY ${folder})
  foreach(file ${libraries} ${CMAKE_PREFIX_PATH}/plugins/platforms)
    cmake_path(GET file FILENAME name)
    file(CREATE_LINK ${file} ${folder}/${name} SYMBOLIC)
  endforeach()
endfunction()

cairn_link_libraries_into(${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
