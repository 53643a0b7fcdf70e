#include "core/ops/backend.hpp"
#include "gpu/cuda/check.hpp"
#include "gpu/cuda/launch.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;

/// How the driver's error codes are read, and what it is asked for. It needs no GPU.
class CudaErrorsTest : public QObject {
  Q_OBJECT

  static bool ends_gpu_use(CUresult status) {
    try {
      gpu::throw_failure(status, "work", "words");
    } catch (const DeviceError& error) {
      return error.sticky() && error.remedy().find("Restart Cairn") != std::string::npos;
    }
  }

 private slots:
  void what_the_driver_calls_fatal_ends_gpu_use() {
    // Each code for which cuda.h says that the process must be started again.
    for (const CUresult status :
         {CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_LAUNCH_TIMEOUT, CUDA_ERROR_ASSERT,
          CUDA_ERROR_HARDWARE_STACK_ERROR, CUDA_ERROR_ILLEGAL_INSTRUCTION, CUDA_ERROR_MISALIGNED_ADDRESS,
          CUDA_ERROR_INVALID_ADDRESS_SPACE, CUDA_ERROR_INVALID_PC, CUDA_ERROR_LAUNCH_FAILED,
          CUDA_ERROR_MPS_CLIENT_TERMINATED, CUDA_ERROR_EXTERNAL_DEVICE}) {
      QVERIFY2(ends_gpu_use(status), std::to_string(status).c_str());
    }
#if CUDA_VERSION >= 12090
    QVERIFY(ends_gpu_use(CUDA_ERROR_CONTAINED) && ends_gpu_use(CUDA_ERROR_TENSOR_MEMORY_LEAK));
#endif
    QVERIFY(!ends_gpu_use(CUDA_ERROR_INVALID_VALUE) && !ends_gpu_use(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
  }

  void a_full_or_busy_card_is_not_given_up() {
    QVERIFY_THROWS_EXCEPTION(OutOfMemory, gpu::throw_failure(CUDA_ERROR_OUT_OF_MEMORY, "start", ""));
    QVERIFY_THROWS_EXCEPTION(OutOfMemory, gpu::throw_failure(CUDA_ERROR_DEVICE_UNAVAILABLE, "start", ""));
  }

  void every_kernel_that_the_host_can_ask_for_was_compiled() {
    const std::vector<gpu::WantedKernel> kernels = gpu::wanted_kernels();
    QVERIFY(std::ssize(kernels) >= test::kernel_kinds());
    for (const auto& [binary, symbol] : kernels)
      QVERIFY2(binary.find('\0' + symbol + '\0') != std::string_view::npos, symbol.c_str());
  }
};

CAIRN_SUITE(CudaErrorsTest, QCoreApplication)
#include "cuda_errors_test.moc"
