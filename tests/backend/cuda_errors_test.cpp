#include "core/ops/backend.hpp"
#include "gpu/cuda/check.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;

/// How the runtime's error codes are read. It needs no GPU.
class CudaErrorsTest : public QObject {
  Q_OBJECT

  static bool ends_gpu_use(cudaError_t status) {
    try {
      gpu::check(status, "work");
    } catch (const DeviceError& error) {
      return error.sticky() && error.remedy().find("Restart Cairn") != std::string::npos;
    }
    return false;
  }

 private slots:
  void what_the_runtime_calls_fatal_ends_gpu_use() {
    // Each code for which driver_types.h says that the process must be started again.
    for (const cudaError_t status :
         {cudaErrorIllegalAddress, cudaErrorLaunchTimeout, cudaErrorAssert, cudaErrorHardwareStackError,
          cudaErrorIllegalInstruction, cudaErrorMisalignedAddress, cudaErrorInvalidAddressSpace,
          cudaErrorInvalidPc, cudaErrorLaunchFailure, cudaErrorMpsClientTerminated,
          cudaErrorExternalDevice}) {
      QVERIFY2(ends_gpu_use(status), cudaGetErrorName(status));
    }
#if CUDART_VERSION >= 12090
    QVERIFY(ends_gpu_use(cudaErrorContained) && ends_gpu_use(cudaErrorTensorMemoryLeak));
#endif
    QVERIFY(!ends_gpu_use(cudaErrorInvalidConfiguration) && !ends_gpu_use(cudaErrorLaunchOutOfResources));
  }

  void a_full_or_busy_card_is_not_given_up() {
    QVERIFY_THROWS_EXCEPTION(OutOfMemory, gpu::check(cudaErrorMemoryAllocation, "start"));
    QVERIFY_THROWS_EXCEPTION(OutOfMemory, gpu::check(cudaErrorDevicesUnavailable, "start"));
  }
};

CAIRN_SUITE(CudaErrorsTest, QCoreApplication)
#include "cuda_errors_test.moc"
