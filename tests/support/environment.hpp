#pragma once

#include <QTemporaryDir>
#include <filesystem>
#include <string>

namespace cairn::test {

/// Ends the test program so that CTest lists it as skipped. Call it from initTestCase().
[[noreturn]] void skip_program(const std::string& reason);

/// The folder of real images named by CAIRN_TEST_DATA; without it the program is skipped.
std::filesystem::path real_data_or_skip();

/// An empty folder that goes away with this object.
class ScratchFolder {
 public:
  std::filesystem::path path() const {
    return std::filesystem::path(folder_.path().toStdString()).make_preferred();
  }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path() / name; }

 private:
  QTemporaryDir folder_;
};

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, const std::string& bytes);

}  // namespace cairn::test
