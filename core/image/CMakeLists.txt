cairn_library(image image.cpp maths.cpp shape.cpp version.cpp)
target_link_libraries(cairn_image PUBLIC cairn_platform)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS CAIRN_VERSION="${PROJECT_VERSION}")
