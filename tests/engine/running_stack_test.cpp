#include "core/engine/running_stack.hpp"

#include "core/io/reader.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

class RunningStackTest : public QObject {
  Q_OBJECT

 private slots:
  void frames_added_one_by_one_give_their_mean_or_maximum() {
    const ScratchFolder folder;
    std::vector<Image> frames;
    const auto path = [&](int frame) { return folder / (std::to_string(frame) + ".tif"); };
    for (int i = 0; i < 7; ++i)
      save_image(path(i), frames.emplace_back(random_image({30, 20, 3, SampleType::u16}, i)));
    save_image(path(9), random_image({8, 8, 3, SampleType::u16}, 9));
    DevicePool devices(nullptr);
    const JobContext context{devices, {"cpu"}, {}};
    for (const StackMethod method : {StackMethod::mean, StackMethod::max}) {
      Recipe recipe{{{path(0)}, {path(1)}, {path(2)}}, method, {}};
      recipe.reference = FrameKey{path(1)};
      RunningStack running(recipe, context);
      Output output{folder / "shown.tif"};
      output.save.overwrite = true;
      QVERIFY_THROWS_EXCEPTION(Error, running.add(path(9), output));
      for (int i = 3; i < 7; ++i) running.add(path(i), output);
      QCOMPARE(running.frames(), 7);
      const Image shown = open_image(output.path)->read(0, [](const std::string&) {}, {});
      for (std::size_t i = 0; i < shown.samples<std::uint16_t>().size(); ++i) {
        double wanted = 0;
        for (const Image& frame : frames) {
          const double sample = frame.samples<std::uint16_t>()[i];
          wanted = method == StackMethod::max ? std::max(wanted, sample) : wanted + sample / 7;
        }
        QVERIFY(std::abs(shown.samples<std::uint16_t>()[i] - wanted) < 0.52);
      }
    }
  }
};

CAIRN_SUITE(RunningStackTest, QCoreApplication)
#include "running_stack_test.moc"
