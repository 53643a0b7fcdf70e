#include "gpu/cuda/launch.hpp"

#include <array>

#include "gpu/cuda/check.hpp"
#include "gpu/cuda/entry.hpp"
#include "gpu/kernels/combine_dispatch.hpp"
#include "gpu/kernels/dispatch.hpp"

// From fat_binaries.S.
extern "C" const char cairn_step_kernels[], cairn_step_kernels_end[];
extern "C" const char cairn_stage_kernels[], cairn_stage_kernels_end[];

namespace cairn::gpu {
namespace {

enum class Binary { steps, stages };

std::string_view bytes_of(Binary binary) {
  return binary == Binary::steps ? std::string_view(cairn_step_kernels, cairn_step_kernels_end)
                                 : std::string_view(cairn_stage_kernels, cairn_stage_kernels_end);
}

/// The driver loads a kernel onto a card when it is first launched there.
template <Binary kBinary>
CUkernel find_kernel(const std::string& symbol) {
  static CUlibrary library = [] {
    CUlibrary loaded = nullptr;
    check(driver_api().cuLibraryLoadData(&loaded, bytes_of(kBinary).data(), nullptr, nullptr, 0, nullptr,
                                         nullptr, 0),
          "load Cairn's kernels");
    return loaded;
  }();
  CUkernel kernel = nullptr;
  check(driver_api().cuLibraryGetKernel(&kernel, library, symbol.c_str()), "load Cairn's kernels");
  return kernel;
}

/// Each kernel that a dispatch can choose adds itself to a chain, before main() and without allocating.
struct Listed {
  Listed(Binary in, std::string (*spelt)()) noexcept : binary(in), symbol(spelt), next(first) {
    first = this;
  }

  static inline constinit const Listed* first = nullptr;
  Binary binary;
  std::string (*symbol)();
  const Listed* next;
};

template <Binary kBinary, class Kernel, class Call>
const Listed kListed(kBinary, symbol_of<Kernel, Call>);

template <Binary kBinary>
struct Start {
  Launch launch;
  CUstream stream;
  CUresult* status;

  template <class Kernel, class Call>
  void operator()(Kernel /*kernel*/, Call call) const {
    static CUkernel kernel = find_kernel<kBinary>(kListed<kBinary, Kernel, Call>.symbol());
    int first_x = launch.first_x;
    int first_y = launch.first_y;
    std::array<void*, 3> arguments{&call, &first_x, &first_y};
    *status = driver_api().cuLaunchKernel(reinterpret_cast<CUfunction>(kernel), launch.grid_x, launch.grid_y,
                                          1, launch.threads, 1, 1, launch.shared_bytes, stream,
                                          arguments.data(), nullptr);
  }
};

}  // namespace

CUresult start_kernel(const Launch& launch, const KernelCall& call, CUstream stream) {
  CUresult status = CUDA_ERROR_UNKNOWN;
  if (const auto* stage = std::get_if<TileCall>(&call)) {
    dispatch_stage(*stage, Start<Binary::stages>{launch, stream, &status});
  } else {
    dispatch(call, Start<Binary::steps>{launch, stream, &status});
  }
  return status;
}

std::vector<WantedKernel> wanted_kernels() {
  std::vector<WantedKernel> kernels;
  for (const Listed* one = Listed::first; one != nullptr; one = one->next)
    kernels.push_back({bytes_of(one->binary), one->symbol()});
  return kernels;
}

}  // namespace cairn::gpu
