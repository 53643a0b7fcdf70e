# What the systems do alike is here. Each has a folder with its own half.
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp ${system}/*.cpp)
cairn_library(platform ${sources})
target_link_libraries(cairn_platform PRIVATE ${CMAKE_DL_LIBS})
if(WIN32)
  target_link_libraries(cairn_platform PRIVATE shlwapi)
  target_link_options(cairn_platform INTERFACE LINKER:--wrap=fopen)
endif()
