#include "tests/bench/npp_peer.hpp"

#include <stdexcept>

#ifdef CAIRN_HAS_NPP
#include <npp.h>

#include "tests/bench/runtime_check.hpp"

namespace cairn::bench {
namespace {

NppStreamContext default_stream() {
  cudaDeviceProp card{};
  check_runtime(cudaGetDeviceProperties(&card, 0), "describe itself");
  NppStreamContext context{};
  context.nMultiProcessorCount = card.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = card.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = card.maxThreadsPerBlock;
  context.nSharedMemPerBlock = card.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = card.major;
  context.nCudaDevAttrComputeCapabilityMinor = card.minor;
  return context;
}

}  // namespace

std::string npp_version() {
  return "NPP " + std::to_string(NPP_VER_MAJOR) + "." + std::to_string(NPP_VER_MINOR) + "." +
         std::to_string(NPP_VER_PATCH);
}

void npp_erode(const Plane& source, const Plane& target, const std::byte* mask, int radius) {
  static const NppStreamContext context = default_stream();
  const NppiSize size{source.area.width, source.area.height};
  // For a disc, repeating the border gives the same result as ignoring what lies beyond it.
  const NppStatus status = nppiErodeBorder_16u_C1R_Ctx(
      source.at<Npp16u>(0, 0), static_cast<int>(source.pitch_bytes()), size, {0, 0}, target.at<Npp16u>(0, 0),
      static_cast<int>(target.pitch_bytes()), size, reinterpret_cast<const Npp8u*>(mask),
      {2 * radius + 1, 2 * radius + 1}, {radius, radius}, NPP_BORDER_REPLICATE, context);
  if (status != NPP_SUCCESS) throw std::runtime_error("NPP failed with status " + std::to_string(status));
}

}  // namespace cairn::bench
#else
namespace cairn::bench {

std::string npp_version() {
  return {};
}

void npp_erode(const Plane& /*source*/, const Plane& /*target*/, const std::byte* /*mask*/, int /*radius*/) {
  throw std::logic_error("this toolkit has no NPP");
}

}  // namespace cairn::bench
#endif
