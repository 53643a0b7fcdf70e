// The finishing steps give the CPU's bits on every back end, in any tiles. tests/steps has their definitions.

#include "core/cpu/cpu_backend.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

std::vector<std::vector<Edit>> finishing_lists() {
  using namespace step;
  return {{step::Crop{3, 2, 90, 50}, Flip{true}, Rotate{90}, Flatten{0.3}, AutoBalance{}, Stretch{},
           Saturation{}, Degreen{}},
          {Rotate{-7.5}, Morph{MorphOp::open, Footprint::disc, 2}, AutoCrop{}, Sharpen{1.2, 2}, Resize{41}},
          {Denoise{0.7}, Exposure{0.5}, CameraCurve{}, step::Levels{0.1, 0.9, 1.7}, Resize{120}, Grey{},
           Threshold{0.5}},
          {Colours{}, ScaleBar{}, Reconstruction{true, 2}, Otsu{}, FillHoles{}, MinSize{3}}};
}

Image specimen(SampleType type, bool holes) {
  Image image = random_image({101, 59, 3, type}, 21);
  if (holes) punch_holes(image, 0.03, 22);
  image.metadata.pixel_size = PixelSize{0.5, 0.5, 1, "µm"};
  return image;
}

Image extreme_by_definition(const Slices& volume, int z, const Solid& solid, bool lowest) {
  Image result = volume[z]->clone();
  const int r = solid.radius;
  for (int i = 0; i < result.shape().pixels(); ++i) {
    const auto [y, x] = std::div(i, static_cast<int>(result.width()));
    double best = result.at(x, y);
    for (int k = 0; k < (2 * r + 1) * (2 * r + 1) * (2 * r + 1) && !std::isnan(best); ++k) {
      const int dx = k % (2 * r + 1) - r;
      const int dy = k / (2 * r + 1) % (2 * r + 1) - r;
      const int dz = k / (2 * r + 1) / (2 * r + 1) - r;
      if ((!solid.cube && dx * dx + dy * dy + dz * dz > r * r) || z + dz < 0 ||
          z + dz >= std::ssize(volume) || !bounds(result.shape()).contains({x + dx, y + dy, 1, 1}))
        continue;
      const double value = volume[z + dz]->at(x + dx, y + dy);
      best = lowest ? std::fmin(best, value) : std::fmax(best, value);
    }
    if (!std::isnan(best)) set_sample(result, x, y, 0, best);
  }
  return result;
}

}  // namespace

class FinishTest : public BackendTest {
  Q_OBJECT

 private slots:
  void every_step_gives_the_same_bits_whole_and_in_tiles() {
    const auto small = backend_within(400 << 10);
    for (const SampleType type : kAllTypes) {
      const Image image = specimen(type, type != SampleType::u16);
      for (const std::vector<Edit>& edits : finishing_lists()) {
        const std::string name = describe(type) + " from " + to_text(edits.front());
        const Image& expected =
            once_for(image, name, [&] { return apply_edits(*make_cpu_backend(), image, edits); });
        COMPARE_IMAGES_IN(apply_edits(backend(), image, edits), expected, name);
        if (type == SampleType::f32)
          COMPARE_IMAGES_IN(apply_edits(*small, image, edits), expected, name + " in tiles");
      }
    }
  }

  void any_part_of_a_picture_is_that_part_of_the_result() {
    const Image image = specimen(SampleType::u8, true);
    const auto lists = finishing_lists();
    for (const std::vector<Edit>& edits : std::span(lists).first(3)) {
      const Image whole = apply_edits(backend(), image, edits);
      const Passes passes = passes_for(image, edits);
      Canvas canvas(backend(), image, Canvas::Use::resident);
      for (const auto& [x, y] : {std::pair<int, int>(0, 0),
                                 {whole.width() / 2, whole.height() / 2},
                                 {whole.width() - 1, whole.height() - 1}}) {
        const double value = canvas.values_at(passes, x, y).front();
        QVERIFY(value == whole.at(x, y) ||
                (std::isnan(value) &&
                 (std::isnan(whole.at(x, y)) || whole.alpha<float>()[y * whole.width() + x] == 0)));
      }
    }
  }

  void solid_footprints_match_their_definition_in_any_bricks() {
    const auto small = backend_within(48 << 10);
    for (const SampleType type : kAllTypes) {
      Slices volume;
      for (int z = 0; z < 6; ++z) {
        Image slice = random_image({37, 19, 1, type}, 30 + z);
        if (type == SampleType::f32) punch_holes(slice, 0.1, z);
        volume.push_back(std::make_shared<const Image>(std::move(slice)));
      }
      for (const Solid solid : {Solid{false, 3}, Solid{true, 2}}) {
        for (Backend* device : {&backend(), small.get()}) {
          const Slices result =
              morph_volume(*device, volume, solid.cube ? MorphOp::dilate : MorphOp::erode, solid, {});
          for (int z = 0; z < 6; ++z) {
            COMPARE_IMAGES(*result[z], once_for(*volume[z], std::to_string(solid.radius), [&] {
              return extreme_by_definition(volume, z, solid, !solid.cube);
            }));
          }
        }
      }
    }
  }
};

CAIRN_SUITE(FinishTest, QCoreApplication)
#include "finish_test.moc"
