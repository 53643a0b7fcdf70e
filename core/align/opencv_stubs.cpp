// Stands in for the LAPACK and OpenGL that Debian's static OpenCV refers to, so that neither is linked.
// LAPACK's results depend on which build is installed, and on the processor. Told that a routine is not
// implemented, OpenCV uses its own.

#include <opencv2/core/hal/interface.h>

#include <cstddef>

using Step = std::size_t;

int lapack_LU32f(float*, Step, int, float*, Step, int, int*) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_LU64f(double*, Step, int, double*, Step, int, int*) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_Cholesky32f(float*, Step, int, float*, Step, int, bool*) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_Cholesky64f(double*, Step, int, double*, Step, int, bool*) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_QR32f(float*, Step, int, int, int, float*, Step, float*, int*) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_QR64f(double*, Step, int, int, int, double*, Step, double*, int*) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_SVD32f(float*, Step, float*, float*, Step, float*, Step, int, int, int) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_SVD64f(double*, Step, double*, double*, Step, double*, Step, int, int, int) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_gemm32f(const float*, Step, const float*, Step, float, const float*, Step, float, float*, Step,
                   int, int, int, int) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_gemm64f(const double*, Step, const double*, Step, double, const double*, Step, double, double*,
                   Step, int, int, int, int) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_gemm32fc(const float*, Step, const float*, Step, float, const float*, Step, float, float*, Step,
                    int, int, int, int) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}
int lapack_gemm64fc(const double*, Step, const double*, Step, double, const double*, Step, double, double*,
                    Step, int, int, int, int) {
  return CV_HAL_ERROR_NOT_IMPLEMENTED;
}

/// OpenCV takes null to mean that there is no OpenGL.
extern "C" void* __wrap_glXGetProcAddressARB(const unsigned char* /*name*/) {
  return nullptr;
}
