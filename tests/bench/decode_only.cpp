// Decodes the named files on all cores and keeps nothing: the floor under any stack of them.

#include <atomic>
#include <cstdio>
#include <thread>
#include <vector>

#include "core/io/reader.hpp"
#include "core/platform/memory_ceiling.hpp"

int main(int argc, char** argv) {
  // As in the command line, so that freed frames are reused alike.
  const cairn::platform::MemoryCeiling ceiling(cairn::platform::memory_status().available / 2);
  std::atomic<int> next = 1;
  std::atomic<bool> failed = false;
  std::vector<std::thread> threads(std::thread::hardware_concurrency());
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      try {
        for (int index = next++; index < argc; index = next++)
          cairn::open_image(argv[index])->read(0, {}, {});
      } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        failed = true;
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return failed ? 1 : 0;
}
