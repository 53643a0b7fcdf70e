#include <QProcess>

#include "core/io/inputs.hpp"
#include "core/io/writer.hpp"
#include "core/platform/paths.hpp"
#include "core/platform/scratch.hpp"
#include "core/platform/windows/win32.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/files.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

/// The promises that Windows keeps in its own way.
class WindowsTest : public QObject {
  Q_OBJECT

  using Names = std::vector<std::string>;

  static std::string refusal_to_replace(const std::filesystem::path& path) {
    try {
      save_image(path, constant_image({4, 4, 1, SampleType::u8}, 7), {.overwrite = true});
    } catch (const FileError& error) {
      return error.cause();
    }
    return "";
  }

 private slots:
  void a_file_that_another_program_holds_is_named_and_kept() {
    Files files;
    files.put("a.tif", "old");
    {
      const platform::File held =
          platform::open_file(files / "a.tif", GENERIC_READ, FILE_SHARE_READ, OPEN_EXISTING, 0);
      QCOMPARE(refusal_to_replace(files / "a.tif"), "another program has the file open");
    }
    QCOMPARE(files.names(), Names{"a.tif"});
    QCOMPARE(read_file(files / "a.tif"), "old");
  }

  void a_file_that_is_held_for_a_moment_is_replaced() {
    Files files;
    files.put("a.tif", "old");
    const std::jthread scanner([held = platform::open_file(files / "a.tif", GENERIC_READ, FILE_SHARE_READ,
                                                           OPEN_EXISTING, 0)] { Sleep(200); });
    QCOMPARE(refusal_to_replace(files / "a.tif"), "");
    QCOMPARE(files.read(files / "a.tif").at(0, 0, 0), 7);
  }

  void an_input_that_another_program_keeps_to_itself_is_named() {
    Files files;
    files.put("a.tif", "old");
    const platform::File held = platform::open_file(files / "a.tif", GENERIC_WRITE, 0, OPEN_EXISTING, 0);
    QVERIFY(platform::is_being_written(files / "a.tif"));
    QCOMPARE(files.refusal("a.tif"), "another program keeps the file to itself");
  }

  void a_killed_process_leaves_neither_scratch_nor_half_a_file() {
    if (qEnvironmentVariableIsSet("CAIRN_DOOMED")) {
      const platform::PendingFile pending(platform::scratch_folder());
      const platform::File scratch = platform::open_scratch_file();
      TerminateProcess(GetCurrentProcess(), static_cast<UINT>(count_entries(platform::scratch_folder())));
    }
    Files files;
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("CAIRN_DOOMED", "1");
    environment.insert("TMPDIR", QString::fromStdString(files.path().string()));
    QProcess doomed;
    doomed.setProcessEnvironment(environment);
    doomed.start(QCoreApplication::applicationFilePath(), {"windows", QTest::currentTestFunction()});
    QVERIFY(doomed.waitForFinished(-1));
    QCOMPARE(doomed.exitCode(), 2);
    QTRY_COMPARE(files.names(), Names{});
  }

  void names_are_utf8_both_ways() {
    QVERIFY(std::filesystem::path("Zoë 星 🌌").native() == L"Zoë 星 🌌");
    QCOMPARE(std::filesystem::path(L"Zoë 星 🌌").string(), "Zoë 星 🌌");
  }

  void shares_and_drives_keep_their_roots() {
    QCOMPARE(platform::tidy_path("//nas/sky/a/../b.fit").string(), R"(\\nas\sky\b.fit)");
    QCOMPARE(platform::absolute_path(R"(\\?\UNC\nas\sky\b.fit)").string(), R"(\\nas\sky\b.fit)");
    QCOMPARE(platform::relative_path(R"(\\nas\sky\a\b)", R"(\\NAS\sky\c)").string(), R"(..\a\b)");
    QCOMPARE(platform::relative_path(R"(\\nas\sky\a)", R"(\\nas\other\a)").string(), R"(\\nas\sky\a)");
    QCOMPARE(platform::relative_path(R"(D:\a)", R"(C:\a)").string(), R"(D:\a)");
    QCOMPARE(platform::path_from(R"(C:\a)", "//nas/sky/b").string(), "//nas/sky/b");
    QCOMPARE(platform::path_of_address("", "/C:/a b/c").string(), R"(C:\a b\c)");
    QCOMPARE(platform::path_of_address("nas", "/sky/c").string(), R"(\\nas\sky\c)");
  }

  void a_path_of_over_260_letters_is_listed_read_and_written() {
    Files files;
    const std::filesystem::path deep =
        files / std::string(120, 'a') / std::string(120, 'b') / std::string(120, 'c');
    std::filesystem::create_directories(deep);
    const Image image = random_image({48, 36, 1, SampleType::u16}, 1);
    for (const char* name : {"1.fits", "2.tif"}) save_image(deep / name, image);
    const auto listed = expand_inputs(std::span(&deep, 1));
    QCOMPARE(listed.size(), 2);
    for (const auto& file : listed) COMPARE_IMAGES(files.read(file), image);
  }
};

CAIRN_SUITE(WindowsTest, QCoreApplication)
#include "windows_test.moc"
