#pragma once

#include "core/compose/response.hpp"
#include "core/image/image.hpp"
#include "core/runtime/workers.hpp"

namespace cairn {

/// Exposes each place of the radiance as suits it, with a gain between the bracket's least and its greatest.
/// The radiance becomes the picture that the response makes of that, from 0 to `white`, which is black where
/// samples are missing.
void fuse_exposures(Image& radiance, double least_gain, double greatest_gain, const Response& response,
                    float white, const Workers& workers);

}  // namespace cairn
