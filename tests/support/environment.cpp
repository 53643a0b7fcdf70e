#include "tests/support/environment.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

namespace cairn::test {

void skip_program(const std::string& reason) {
  std::cout << "SKIP: " << reason << '\n' << std::flush;
  std::_Exit(77);
}

std::filesystem::path real_data_or_skip() {
  const char* folder = std::getenv("CAIRN_TEST_DATA");
  if (folder == nullptr || !std::filesystem::is_directory(folder))
    skip_program("CAIRN_TEST_DATA names no folder");
  return folder;
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const std::filesystem::path& path, const std::string& bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace cairn::test
