// The fuzz targets on their seeds and on seeded changes to them, and on what fuzzing has found.

#include <QProcess>
#include <QScopeGuard>
#include <clocale>
#include <locale>
#include <random>

#include "core/io/text.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

using namespace cairn;
using namespace std::string_literals;

namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  const std::array<std::string, 8> extremes{
      "\0\0\0\0"s, "\xFF\xFF\xFF\x7F", "\xFF\xFF\xFF\xFF", "1e308", "-1", "99999999999", "\\x0A", "'\"<&"};
  // Padding is of no interest.
  const std::size_t at = random() % (bytes.find_last_not_of('\0') + 1);
  const std::string& extreme = extremes[random() % extremes.size()];
  switch (random() % 5) {
    case 0: return bytes.erase(at, 1 + random() % 8);
    case 1: return bytes.insert(at, extreme);
    case 2: return bytes.replace(at, extreme.size(), extreme);
    default: bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
  }
  return bytes;
}

/// The fault that the input brings out, if any.
std::string fault_of(const fuzz::Target& target, const std::string& input) {
  try {
    target.run(input);
  } catch (const std::exception& error) {
    return std::string(target.name) + ": " + error.what() + ", for " +
           io::escape(input.substr(0, 300), io::Alphabet::ascii);
  }
  return {};
}

}  // namespace

class ParsersTest : public QObject {
  Q_OBJECT

 private slots:
  void every_seed_is_accepted() {
    for (const fuzz::Target& target : fuzz::all_targets()) {
      for (const std::string& seed : target.seeds())
        QVERIFY2(!target.run(seed).empty(), (std::string(target.name) + ": " + seed).c_str());
    }
  }

  void changed_seeds_keep_every_property() {
    std::mt19937 random(1);
    for (const fuzz::Target& target : fuzz::all_targets()) {
      const std::vector<std::string> seeds = target.seeds();
      for (std::size_t round = 0; round < 500; ++round) {
        const std::string fault = fault_of(target, mutated(seeds[round % seeds.size()], random));
        QVERIFY2(fault.empty(), fault.c_str());
      }
    }
  }

  void inputs_that_once_broke_a_property_keep_it() {
    const std::vector<std::pair<std::string_view, std::string>> findings{
        {"cards", "BAYERPAT= 'GRBG'" + std::string(64, ' ') + "XBAYROFF= 1 \0 "s},
        {"imagej", "ImageJ=\nunit=\xB5m"},
        {"imagej", "ImageJ=\nfinterval=1e308\ntunit=h"},
        {"ome", R"(<OME><Image><Pixels PhysicalSizeX="1e308" PhysicalSizeXUnit="m"/></Image></OME>)"},
    };
    const std::vector<fuzz::Target> targets = fuzz::all_targets();
    for (const auto& [name, input] : findings)
      QCOMPARE(fault_of(*std::ranges::find(targets, name, &fuzz::Target::name), input), "");
  }

  /// Turkish has a decimal comma, and its capital of i is not I.
  void every_parser_gives_the_same_in_turkish() {
    SKIP_ON_WINDOWS("GCC's library has no locales on Windows");
    const test::ScratchFolder folder;
    QProcess::execute("localedef", {"-i", "tr_TR", "-f", "ISO-8859-9", (folder / "tr_TR").string().c_str()});
    qputenv("LOCPATH", folder.path().string().c_str());
    const auto restore = qScopeGuard([] {
      qunsetenv("LOCPATH");
      std::locale::global(std::locale::classic());
    });
    if (std::setlocale(LC_ALL, "tr_TR") == nullptr) QSKIP("localedef lacks the package locales");
    const std::locale turkish("tr_TR");
    std::setlocale(LC_ALL, "C");
    for (const fuzz::Target& target : fuzz::all_targets()) {
      for (const std::string& seed : target.seeds()) {
        const std::string expected = target.run(seed);
        std::locale::global(turkish);
        QCOMPARE(std::string(std::localeconv()->decimal_point), ",");
        QVERIFY2(target.run(seed) == expected, std::string(target.name).c_str());
        std::locale::global(std::locale::classic());
      }
    }
  }
};

/// The C library never frees its copy of LOCPATH.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:argz_add_sep";
}

CAIRN_SUITE(ParsersTest, QCoreApplication)
#include "parsers_test.moc"
