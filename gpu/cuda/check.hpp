#pragma once

#include <string>

#include "gpu/cuda/driver_api.hpp"

namespace cairn::gpu {

/// Unless the call succeeded, throws in plain words: OutOfMemory if the card is full or busy, else
/// DeviceError. `action` completes "The GPU could not …".
///
/// Destructors need not check. A failure that matters is sticky, so the next checked call reports it.
void check(CUresult status, const std::string& action);

/// The same for a failure, which the driver has put into `words`.
[[noreturn]] void throw_failure(CUresult status, const std::string& action, const std::string& words);

/// The driver's words for it.
std::string describe_status(CUresult status);

}  // namespace cairn::gpu
