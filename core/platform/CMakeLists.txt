cairn_library(platform file_lock.cpp files.cpp memory.cpp processor.cpp terminal.cpp)
cairn_library(platform
  files.cpp
  memory.cpp
  memory_ceiling.cpp
  processor.cpp
  scratch.cpp
  terminal.cpp
)
