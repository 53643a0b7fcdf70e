#pragma once

#include <QTest>

namespace cairn::test {

using RunSuite = int (*)(int count, char** arguments);

/// Lets a folder's test program run the suite of `file`, "<name>_test.cpp", as "<program> <name>".
bool add_suite(const char* file, RunSuite run) noexcept;

template <class Suite, class Application>
int run_suite(int count, char** arguments) {
  Application::setAttribute(Qt::AA_Use96Dpi);
  const Application application(count, arguments);
  Suite suite;
  return QTest::qExec(&suite, count, arguments);
}

}  // namespace cairn::test

/// Ends each test file. `Application` is QCoreApplication or, for widgets, QApplication.
#define CAIRN_SUITE(Suite, Application) \
  const bool kAdded##Suite = cairn::test::add_suite(__FILE__, cairn::test::run_suite<Suite, Application>);
