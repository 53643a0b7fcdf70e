# These four need no libraries.
add_subdirectory(platform)
add_subdirectory(image)
add_subdirectory(ops)
add_subdirectory(canvas)

if(NOT CAIRN_GPU_ONLY)
  add_subdirectory(cpu)
  add_subdirectory(align)
  add_subdirectory(io)
  add_subdirectory(steps)
  add_subdirectory(engine)
endif()
