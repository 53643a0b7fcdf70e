#pragma once

#include <string>

namespace cairn::platform {

/// A library that is loaded when it is first needed, and then stays. Failures are std::runtime_errors.
class SharedLibrary {
 public:
  /// Such as "heif" and 1.
  SharedLibrary(const std::string& name, int version);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_;
};

}  // namespace cairn::platform

/// Declares a member that points to the library's function of the same name.
#define CAIRN_IMPORT(library, name) decltype(&::name) const name = (library).find<decltype(::name)>(#name)
