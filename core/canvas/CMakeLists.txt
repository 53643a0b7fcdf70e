cairn_library_of_folders(canvas .)
target_link_libraries(cairn_canvas PUBLIC cairn_ops)
