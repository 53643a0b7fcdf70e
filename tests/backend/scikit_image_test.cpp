#include "core/io/reader.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

/// Compares with results that scikit-image made, named OPERATION-SHAPE-RADIUS.png.
class ScikitImageTest : public BackendTest {
  Q_OBJECT

  std::filesystem::path folder_;

  static Image load(const std::filesystem::path& path) { return open_image(path)->read(0, {}, {}); }

 private slots:
  void initTestCase() { folder_ = real_data_or_skip() / "morphology"; }

  void all_outputs_match_exactly() {
    const Image input = load(folder_ / "input.png");
    int compared = 0;
    for (std::size_t op = 0; op < kMorphOpNames.size(); ++op) {
      for (std::size_t shape = 0; shape < kFootprintNames.size(); ++shape) {
        for (int radius = 1; radius <= 3; ++radius) {
          const std::string name = std::string(kMorphOpNames.at(op)) + "-" +
                                   std::string(kFootprintNames.at(shape)) + "-" + std::to_string(radius) +
                                   ".png";
          if (!std::filesystem::exists(folder_ / name)) continue;
          COMPARE_IMAGES_IN(edited(backend(), input, {Morph{MorphOp(op), Footprint(shape), radius}}),
                            load(folder_ / name), name);
          ++compared;
        }
      }
    }
    QCOMPARE(compared, 42);
  }
};

CAIRN_SUITE(ScikitImageTest, QCoreApplication)
#include "scikit_image_test.moc"
