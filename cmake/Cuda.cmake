# Looks for a CUDA toolkit, 12.0 or newer. Sets CAIRN_HAS_CUDA and CAIRN_CUDA_CAPABILITIES.
# nvcc makes only fat binaries, which are the same for Linux and Windows.

set(CAIRN_HAS_CUDA OFF)
if(NOT CAIRN_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  find_program(CAIRN_NVCC nvcc HINTS ENV CUDA_PATH ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
  if(DEFINED ENV{CUDACXX})
    set(CAIRN_NVCC $ENV{CUDACXX})
  endif()
else()
  set(CAIRN_NVCC ${CMAKE_CUDA_COMPILER})
endif()
if(CAIRN_NVCC)
  execute_process(COMMAND ${CAIRN_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
  string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" nvcc_banner "${nvcc_banner}")
  set(nvcc_version ${CMAKE_MATCH_1})
endif()
if(NOT nvcc_version VERSION_GREATER_EQUAL 12.0)
  message(STATUS "No CUDA toolkit 12.0 or newer was found: Cairn will work on the CPU only")
  return()
endif()

# "all" is one entry for each family that the toolkit knows; a card runs code for its family's earlier members.
if(CAIRN_CUDA_ARCHITECTURES STREQUAL "all")
  execute_process(COMMAND ${CAIRN_NVCC} --list-gpu-code OUTPUT_VARIABLE known_codes)
  foreach(capability 60 70 75 80 86 90 100 120)
    if(known_codes MATCHES "sm_${capability}\n")
      list(APPEND CAIRN_CUDA_CAPABILITIES ${capability})
    endif()
  endforeach()
elseif(CAIRN_CUDA_ARCHITECTURES)
  set(CAIRN_CUDA_CAPABILITIES ${CAIRN_CUDA_ARCHITECTURES})
else()
  # This machine's cards, for a quick build; without one, the oldest that every toolkit supports.
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE cards ERROR_QUIET)
  execute_process(COMMAND ${CAIRN_NVCC} --list-gpu-code OUTPUT_VARIABLE known_codes)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  foreach(card ${cards})
    string(REPLACE "." "" capability ${card})
    if(known_codes MATCHES "sm_${capability}\n")
      list(APPEND CAIRN_CUDA_CAPABILITIES ${capability})
    endif()
  endforeach()
  if(NOT CAIRN_CUDA_CAPABILITIES)
    set(CAIRN_CUDA_CAPABILITIES 75)
  endif()
endif()
list(REMOVE_DUPLICATES CAIRN_CUDA_CAPABILITIES)
list(SORT CAIRN_CUDA_CAPABILITIES COMPARE NATURAL)

file(REAL_PATH ${CAIRN_NVCC} nvcc_file)
cmake_path(GET nvcc_file PARENT_PATH nvcc_folder)
cmake_path(GET nvcc_folder PARENT_PATH CUDAToolkit_ROOT)
find_path(cuda_headers cuda.h PATHS ${CUDAToolkit_ROOT} PATH_SUFFIXES include targets/x86_64-linux/include
          NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE REQUIRED)
# Alone in a folder, since a distribution's toolkit lies among the headers of Linux.
configure_file(${cuda_headers}/cuda.h ${PROJECT_BINARY_DIR}/cuda-include/cuda.h COPYONLY)
set(CAIRN_HAS_CUDA ON)

# cairn_fat_binary(name) compiles cuda/<name>.cu: machine code for each capability, and PTX of the newest for the
# driver to compile for later cards.
function(cairn_fat_binary name)
  foreach(capability ${CAIRN_CUDA_CAPABILITIES})
    list(APPEND options -gencode arch=compute_${capability},code=sm_${capability})
  endforeach()
  list(GET CAIRN_CUDA_CAPABILITIES -1 newest)
  list(APPEND options -gencode arch=compute_${newest},code=compute_${newest})
  if(CAIRN_WERROR)
    list(APPEND options -Werror all-warnings)
  endif()
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/cuda/${name}.cu)
  set(binary ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  # As on the CPU, no fused multiply-add: it would change the last bit.
  add_custom_command(OUTPUT ${binary} DEPENDS ${source} DEPFILE ${binary}.d VERBATIM
                     COMMAND ${CAIRN_NVCC} -fatbin --no-compress -std=c++17 -DNDEBUG --fmad=false ${options}
                             -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR} -MD -MF ${binary}.d -o ${binary} ${source})
endfunction()
