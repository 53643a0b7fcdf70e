#pragma once

#include <span>

#include "core/ops/methods.hpp"
#include "core/steps/edit.hpp"

// Rough forecasts of time. They choose between ways to the same result, so an error costs only time.

namespace cairn {

double cpu_edit_seconds(const Shape& shape, std::span<const Edit> edits, int threads);
double cpu_render_seconds(const Shape& shape, int threads);
/// Toning and packing screen pixels, however many samples lie under each.
double cpu_shade_seconds(std::int64_t pixels, int threads);
/// The work that a GPU would take over: not reading or decoding.
double cpu_method_seconds(StackMethod method, const Shape& shape, std::int64_t frames, int threads);
double cpu_prepare_seconds(const Shape& shape, std::int64_t frames, int threads);

/// Starting the GPU and moving this many bytes to or from it; its own work is small beside these.
double gpu_seconds(std::int64_t bytes_moved);

}  // namespace cairn
