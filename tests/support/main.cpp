// Each folder's suites share one program, since a program for each takes minutes longer to build.

#include <iostream>
#include <map>
#include <string_view>

#include "tests/support/suite.hpp"

namespace cairn::test {
namespace {

std::map<std::string_view, RunSuite>& suites() {
  static std::map<std::string_view, RunSuite> all;
  return all;
}

}  // namespace

bool add_suite(const char* file, RunSuite run) noexcept {
  const std::string_view path = file;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return suites().emplace(name.substr(0, name.rfind("_test.cpp")), run).second;
}

}  // namespace cairn::test

/// QtTest's watchdog is ended through futexes, which ThreadSanitizer cannot see.
extern "C" const char* __tsan_default_suppressions() {
  return "race:QWaitCondition\ncalled_from_lib:libQt6Test.so";
}

int main(int count, char** arguments) {
  const auto& suites = cairn::test::suites();
  const auto suite = count > 1 ? suites.find(arguments[1]) : suites.end();
  if (suite == suites.end()) {
    std::cerr << "Usage: " << arguments[0] << " SUITE [QtTest's options and test names]\nSuites:";
    for (const auto& [name, run] : suites) std::cerr << ' ' << name;
    std::cerr << '\n';
    return 2;
  }
  arguments[1] = arguments[0];
  return suite->second(count - 1, arguments + 1);
}
