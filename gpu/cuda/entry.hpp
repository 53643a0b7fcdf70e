#pragma once

#include <string>
#include <string_view>
#include <typeinfo>

namespace cairn::gpu {

/// Has the template arguments of run_blocks(), the function that the card runs. The call's size is among
/// them, so that a host which lays a call out differently finds no kernel.
template <class Kernel, class Call, int kCallBytes>
struct Entry {};

/// That function's symbol. nvcc and GCC mangle names by the Itanium ABI on both systems, and there a function
/// template's arguments are spelt as those of a class template in the same namespace.
template <class Kernel, class Call>
std::string symbol_of() {
  constexpr std::string_view kClass = "N5cairn3gpu5Entry";
  const std::string entry = typeid(Entry<Kernel, Call, sizeof(Call)>).name();
  return "_ZN5cairn3gpu10run_blocks" + entry.substr(kClass.size()) + "vT0_ii";
}

}  // namespace cairn::gpu
