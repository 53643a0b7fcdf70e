cairn_library_of_folders(steps .)
target_link_libraries(cairn_steps PUBLIC cairn_ops)
