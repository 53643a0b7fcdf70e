cairn_library(platform file_lock.cpp files.cpp memory.cpp processor.cpp terminal.cpp)
