#pragma once

#include <string>

namespace cairn::platform {

/// The CPU's model name, or "CPU" where the system gives none.
std::string processor_name();

/// The installed NVIDIA driver's version, such as "580.65.06"; empty where the system does not say.
std::string nvidia_driver_version();

bool has_nvidia_card();

/// What helps on this system when the driver is there but does not start.
const char* nvidia_restart_advice();

}  // namespace cairn::platform
