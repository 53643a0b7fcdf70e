#include "core/platform/shared_library.hpp"

#include <dlfcn.h>

#include <stdexcept>

namespace cairn::platform {

SharedLibrary::SharedLibrary(const std::string& name, int version)
    : handle_(dlopen(("lib" + name + ".so." + std::to_string(version)).c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

SharedLibrary SharedLibrary::cuda_driver() {
  return {"cuda", 1};
}

void* SharedLibrary::address_of(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) throw std::runtime_error(std::string(name) + " is missing");
  return address;
}

}  // namespace cairn::platform
