# What CAIRN_SANITIZE changes. These builds run on the CPU and the fake device.

if(CAIRN_SANITIZE)
  if(CAIRN_SANITIZE STREQUAL "thread")
    set(sanitizers -fsanitize=thread)
  elseif(CAIRN_SANITIZE MATCHES "^(address|fuzz)$")
    # AddressSanitizer finds what the checks of pointers would, and they make a build half as long again.
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all
                   -fno-sanitize=null,alignment,vptr,function,pointer-overflow,object-size,returns-nonnull-attribute)
  else()
    message(FATAL_ERROR "CAIRN_SANITIZE is address, thread or fuzz, not ${CAIRN_SANITIZE}")
  endif()
  set(CAIRN_CUDA OFF)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
  add_compile_options(${sanitizers} $<$<STREQUAL:${CAIRN_SANITIZE},fuzz>:-fsanitize=fuzzer-no-link>)
  # The plain build answers for warnings.
  set(CAIRN_WERROR OFF)
  add_compile_definitions(CAIRN_SANITIZED _GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers} -fuse-ld=lld)
  # Each instruction set comes from the same source, so AVX2 and the portable code stand for all.
  list(APPEND CAIRN_UNUSED_SIMD HWY_SSE4 HWY_AVX3)
endif()

if(CAIRN_SANITIZE STREQUAL "thread")
  # ThreadSanitizer cannot see the order that a ready-built oneTBB keeps, so plain threads stand in for it.
  include_directories(BEFORE ${PROJECT_SOURCE_DIR}/tests/support/plain_threads)
  list(APPEND CAIRN_UNUSED_SIMD HWY_AVX2)
endif()

list(JOIN CAIRN_UNUSED_SIMD "+" unused_simd)
add_compile_definitions("HWY_DISABLED_TARGETS=(${unused_simd})")

# A call for each of AddressSanitizer's checks is a third quicker to build than their code, and slower to run.
function(cairn_check_by_calls target)
  if(CAIRN_SANITIZE STREQUAL "address")
    target_compile_options(${target} PRIVATE -fsanitize-address-outline-instrumentation)
  endif()
endfunction()
