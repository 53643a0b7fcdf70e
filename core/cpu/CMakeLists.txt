find_package(TBB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWY REQUIRED IMPORTED_TARGET GLOBAL libhwy)

cairn_library_of_folders(cpu .)
target_link_libraries(cairn_cpu PUBLIC cairn_ops PRIVATE PkgConfig::HWY TBB::tbb)
