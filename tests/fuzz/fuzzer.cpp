// libFuzzer's entry points. CAIRN_FUZZ_TARGET picks the target, whose seeds are written to the folder named
// by the last argument. Without it, the targets are listed.

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "tests/fuzz/targets.hpp"
#include "tests/support/environment.hpp"

namespace {

cairn::fuzz::Target chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  const auto targets = cairn::fuzz::all_targets();
  const char* name = std::getenv("CAIRN_FUZZ_TARGET");
  const auto found = std::ranges::find(targets, name == nullptr ? "" : name, &cairn::fuzz::Target::name);
  if (found == targets.end()) {
    for (const auto& target : targets) std::cout << target.name << std::endl;
    std::_Exit(name == nullptr ? 0 : 2);
  }
  chosen = *found;
  if (const std::filesystem::path corpus = (*arguments)[*count - 1]; is_directory(corpus)) {
    int number = 0;
    for (const std::string& seed : chosen.seeds())
      cairn::test::write_file(corpus / ("seed-" + std::to_string(++number)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  chosen.run({bytes, size});
  return 0;
}
