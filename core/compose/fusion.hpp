#pragma once

#include "core/compose/response.hpp"
#include "core/image/image.hpp"
#include "core/runtime/workers.hpp"

namespace cairn {

/// Mertens, Kautz and Van Reeth's exposure fusion, of the pictures that the response makes of the radiance
/// times each gain. The radiance has no missing samples, and becomes the fused picture, from 0 to `white`.
void fuse_exposures(Image& radiance, std::span<const float> gains, const Response& response, float white,
                    const Workers& workers);

}  // namespace cairn
