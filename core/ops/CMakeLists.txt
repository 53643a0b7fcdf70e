cairn_library(ops
  backend.cpp
  combine_plan.cpp
  device_info.cpp
  focus_pyramid.cpp
  footprint_plan.cpp
  host_planes.cpp
  plane_pool.cpp
  sky_colour.cpp
  stacker.cpp
  tone.cpp
  transform.cpp
  warp_plan.cpp
  window_plan.cpp
)
target_link_libraries(cairn_ops PUBLIC cairn_image)
