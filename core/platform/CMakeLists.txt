cairn_library(platform
  address_space.cpp
  counters.cpp
  file_lock.cpp
  files.cpp
  memory.cpp
  memory_ceiling.cpp
  pending_names.cpp
  priority.cpp
  processor.cpp
  scratch.cpp
  shared_library.cpp
  terminal.cpp
)
target_link_libraries(cairn_platform PRIVATE ${CMAKE_DL_LIBS})
