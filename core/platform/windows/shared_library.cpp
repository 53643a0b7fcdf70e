#include "core/platform/shared_library.hpp"

#include <stdexcept>

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {
namespace {

/// Never from the working folder, where a stranger's file could lie among the images.
HMODULE load(const std::string& file, DWORD where) {
  return LoadLibraryExA(file.c_str(), nullptr, where | LOAD_LIBRARY_SEARCH_SYSTEM32);
}

}  // namespace

/// FFmpeg puts the version in its files' names, and libheif does not.
SharedLibrary::SharedLibrary(const std::string& name, int version)
    : handle_(load(name + "-" + std::to_string(version) + ".dll", LOAD_LIBRARY_SEARCH_APPLICATION_DIR)) {
  if (handle_ == nullptr) handle_ = load("lib" + name + ".dll", LOAD_LIBRARY_SEARCH_APPLICATION_DIR);
  if (handle_ == nullptr) throw std::runtime_error("the library " + name + " is missing from Cairn's folder");
}

SharedLibrary SharedLibrary::cuda_driver() {
  HMODULE driver = load("nvcuda.dll", 0);
  if (driver == nullptr) throw std::runtime_error("nvcuda.dll is missing");
  return SharedLibrary(driver);
}

void* SharedLibrary::address_of(const char* name) const {
  void* const address = reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), name));
  if (address == nullptr) throw std::runtime_error(std::string(name) + " is missing");
  return address;
}

}  // namespace cairn::platform
