find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET GLOBAL libhwy)

cairn_library(cpu
  cpu_backend.cpp
  cpu_combiner.cpp
  cpu_processor.cpp
  cpu_stacker.cpp
  extremes_hwy.cpp
  focus_hwy.cpp
  fold_hwy.cpp
  judge_hwy.cpp
  morphology.cpp
  pointwise_hwy.cpp
  totals_hwy.cpp
  warp_hwy.cpp
)
target_link_libraries(cairn_cpu PUBLIC cairn_ops PRIVATE PkgConfig::HWY TBB::tbb)
# Without traps and errno the compiler may vectorise comparisons and roots of floats; no result changes.
target_compile_options(cairn_cpu PRIVATE -fno-trapping-math -fno-math-errno)
target_compile_definitions(cairn_cpu PRIVATE HWY_DISABLED_TARGETS=HWY_SSSE3)
