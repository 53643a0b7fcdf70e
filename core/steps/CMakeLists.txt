find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

cairn_library_of_folders(steps .)
target_link_libraries(cairn_steps PUBLIC cairn_canvas PRIVATE cairn_align cairn_io fmt::fmt TBB::tbb)
