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
