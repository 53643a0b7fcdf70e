#include "core/align/opencv.hpp"

namespace cairn::align {

void configure_opencv() {
  [[maybe_unused]] static const bool configured = [] {
    // Its AVX2 and AVX-512 code rounds differently, so machines would disagree. This turns off IPP too.
    // OpenCL serves only cv::UMat, which Cairn does not use.
    cv::setUseOptimized(false);
    // The engine already gives each frame a thread.
    cv::setNumThreads(0);
    return true;
  }();
}

}  // namespace cairn::align
