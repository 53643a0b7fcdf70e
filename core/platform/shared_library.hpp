#pragma once

#include <string>

namespace cairn::platform {

/// A library that is loaded when it is first needed, and then stays. Failures are std::runtime_errors.
class SharedLibrary {
 public:
  /// Such as "heif" and 1.
  SharedLibrary(const std::string& name, int version);
  /// The library that comes with NVIDIA's driver.
  static SharedLibrary cuda_driver();

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace cairn::platform

/// Declares a member that points to the library's function of the same name. A header may rename the
/// function by a macro, as CUDA's does.
#define CAIRN_IMPORT(library, name) CAIRN_IMPORT_EXACTLY(library, name)
#define CAIRN_IMPORT_EXACTLY(library, name) \
  decltype(&::name) const name = (library).find<decltype(::name)>(#name)
