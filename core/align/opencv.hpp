#pragma once

#include <new>
#include <opencv2/core.hpp>

#include "core/align/raster.hpp"

namespace cairn::align {

/// Keeps OpenCV to the calling thread and to the code that every x86-64 processor runs, for the whole
/// process.
void configure_opencv();

/// Every call to OpenCV goes through this, so that it is configured first, and runs out of memory as the rest
/// of Cairn does.
template <class Work>
auto with_opencv(const Work& work) {
  try {
    configure_opencv();
    return work();
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem) throw std::bad_alloc();
    throw;
  }
}

/// Shares the raster's memory.
inline cv::Mat as_mat(Raster& raster) {
  return {raster.height, raster.width, CV_32F, raster.values.data()};
}

}  // namespace cairn::align
