#include <cmath>
#include <random>

#include "core/cpu/cpu_backend.hpp"
#include "core/cpu/tile_preparer.hpp"
#include "core/ops/combiner.hpp"
#include "core/ops/host_planes.hpp"
#include "tests/backend/backend_test.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

constexpr std::string_view kXTrans = "110112112110201021112110110112021201";

/// They are read in parts, as those in a file are.
class SamplesElsewhere : public StoredSamples {
 public:
  SamplesElsewhere(Image image, bool lasting)
      : StoredSamples(image.shape(), {}), image_(std::move(image)), lasting_(lasting) {}

  bool lasting() const override { return lasting_; }

 private:
  void read_from_disk(const Planes& target) const override {
    for (int channel = 0; channel < target.channels; ++channel)
      copy_samples(channel_plane(image_, channel).cropped(target.area()), target[channel]);
  }

  Image image_;
  bool lasting_;
};

std::shared_ptr<const StoredSamples> master_between(const Shape& light, double low, double high, int seed) {
  Image master = random_image({light.width, light.height, light.channels, SampleType::f32}, seed);
  for (float& sample : master.samples<float>())
    sample = static_cast<float>(low + (high - low) * (sample + 0.25) / 1.5);
  if (low > 0 && seed % 2 == 0) punch_holes(master, 0.02, seed);
  return hold_in_memory(std::make_shared<const Image>(std::move(master)), true);
}

void set_filter(ColourSteps& colour, std::string_view letters) {
  colour.period = letters.size() == 4 ? 2 : 6;
  colour.ceiling = INFINITY;
  std::ranges::transform(letters, colour.colours, [](char letter) { return letter - '0'; });
}

/// Any depth, sensor, calibration and orientation. It is 150 × 70 once it is upright.
Undeveloped assorted_frame(int seed) {
  std::mt19937 random(seed);
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const int orientation = one_in(2) ? 1 : 1 + static_cast<int>(random() % 8);
  const bool mosaic = !one_in(3);
  const Shape shape{orientation >= 5 ? 70 : 150, orientation >= 5 ? 150 : 70, mosaic ? 1 : 3,
                    kAllTypes[seed % 3]};
  const double scale = opaque_value(shape.type);
  Undeveloped frame =
      Undeveloped::plain(std::make_shared<const SamplesElsewhere>(random_image(shape, seed), one_in(2)));
  frame.orientation = orientation;
  if (!one_in(3)) frame.dark = master_between(shape, 0, 0.1 * scale, seed + 1);
  if (!one_in(3)) frame.flat = master_between(shape, 0.7, 1.2, seed + 2);
  if (frame.dark || frame.flat) frame.colour.top = 0;
  for (int y = 0; frame.dark && y < shape.height; y += 3)
    frame.repairs.push_back(
        {static_cast<int>(random() % shape.width), y, y % shape.channels, static_cast<float>(scale / 3)});
  if (mosaic) set_filter(frame.colour, one_in(3) ? kXTrans : one_in(2) ? "0112" : "1201");
  if (one_in(2)) return frame;
  frame.colour.converts = true;
  frame.colour.ceiling = static_cast<float>(scale);
  std::ranges::copy(std::array{1.9F, 1.0F, 1.4F}, frame.colour.gains);
  std::ranges::copy(std::array{1.6F, -0.5F, -0.1F, -0.2F, 1.5F, -0.3F, 0.0F, -0.4F, 1.4F},
                    frame.colour.matrix);
  return frame;
}

Preparation assorted_preparation(int seed) {
  Preparation made{std::make_shared<const Undeveloped>(assorted_frame(seed))};
  const double angle = std::array{0.004, 3.15, 0.6, 1.58}[seed / 3 % 4];
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const Transform turn{
      {cosine, -sine, 77.3 - 75 * cosine + 35 * sine, sine, cosine, 33.6 - 75 * sine - 35 * cosine, 0, 0, 1}};
  if (seed % 5 != 0) made.warp.emplace(made.frame->shape(), turn);
  if (seed % 4 == 0) return made;
  const auto unit = static_cast<float>(1 / opaque_value(made.frame->samples->shape().type));
  made.adjustments = {{1.1F * unit, 0.02F}, {0.9F * unit, 0}, {unit, -0.01F}};
  for (int node = 0; seed % 2 == 1 && node < 3 * FieldGrid::over({0, 0, 150, 70}).nodes(); ++node)
    made.field.push_back(0.01F * static_cast<float>(node % 7));
  return made;
}

/// Bent by a mesh that is smooth or torn, and hidden in places by both kinds of stencil.
Preparation bent_preparation(int seed) {
  std::mt19937 random(seed);
  const auto stencil = [&](int spacing) {
    Stencil made{Lattice::over({3, 2, 140, 60}, spacing)};
    for (std::uint8_t& node : made.nodes) node = random() % 4 == 0 ? random() % 256 : 255;
    return Shared(std::move(made));
  };
  Mesh mesh{Lattice::over({5, 9, 130, 50}, seed % 2 == 0 ? 8 : 24)};
  const unsigned reach = seed % 3 == 0 ? 1500 : 60;
  const auto shift = [&] { return static_cast<std::int16_t>(random() % reach - reach / 2); };
  for (MeshNode& node : mesh.nodes) node = {shift(), shift()};
  Preparation made = assorted_preparation(seed);
  made.warp.emplace(made.frame->shape(), translation(1.3, -0.6),
                    Bending{Shared(std::move(mesh)), seed % 4 == 1 ? stencil(1) : Shared<Stencil>()});
  if (seed % 4 >= 2) made.part = stencil(16);
  return made;
}

Image floats_like(const Preparation& frame) {
  Shape shape = frame.frame->shape();
  shape.type = SampleType::f32;
  return poisoned_image(shape);
}

Image prepared_by(Backend& backend, const Preparation& frame) {
  Image result = floats_like(frame);
  backend.start_developer()->prepare(frame, result, {});
  return result;
}

/// Each pixel by itself, so that no tile's edge can matter.
Image pixel_by_pixel(const Preparation& frame) {
  Image result = floats_like(frame);
  cpu::TilePreparer preparer;
  for (int i = 0; i < result.shape().pixels(); ++i)
    preparer.prepare(frame, planes_of(result).cropped({i % 150, i / 150, 1, 1}));
  return result;
}

class PreparedFrames : public FrameSet {
 public:
  explicit PreparedFrames(std::vector<const Preparation*> frames) : frames_(std::move(frames)) {}

  Shape shape() const override { return floats_like(*frames_.front()).shape(); }
  int size() const override { return static_cast<int>(frames_.size()); }
  std::uint64_t revision() const override { return 1; }
  void read(int /*frame*/, const Rect& /*area*/, std::byte* /*samples*/,
            std::int64_t /*pitch*/) const override {
    throw std::logic_error("the back end should prepare these itself");
  }
  const Preparation* preparation(int frame) const override { return frames_[frame]; }
  std::int64_t room() const override { return 100 << 20; }

 private:
  std::vector<const Preparation*> frames_;
};

/// The first frame, as a stack of it alone shows it. Twice if it is held, since the second comes from what
/// was kept.
Image through_combiner(Backend& backend, const PreparedFrames& frames, bool held) {
  const Combination combination{StackMethod::max, {0}, bounds(frames.shape())};
  const auto combiner = backend.start_combiner();
  Image result;
  for (int round = 0; round < (held ? 2 : 1); ++round) {
    result = poisoned_image(frames.shape());
    Combined into{&result};
    if (held) combiner->hold(frames, combination.area, frames.size(), {});
    combiner->combine(frames, combination, combination.area, into, {});
  }
  return result;
}

}  // namespace

class PrepareTest : public BackendTest {
  Q_OBJECT

 private slots:
  void a_calibrated_mosaic_is_malvars() {
    // The paper's filters, in eighths: green at red, red at green in a red row, and red at blue.
    using Filter = std::array<double, 25>;
    const Filter cross{0, 0, -1, 0, 0, 0, 0, 2, 0, 0, -1, 2, 4, 2, -1, 0, 0, 2, 0, 0, 0, 0, -1, 0, 0};
    const Filter beside{0, 0, .5, 0, 0, 0, -1, 0, -1, 0, -1, 4, 5, 4, -1, 0, -1, 0, -1, 0, 0, 0, .5, 0, 0};
    const Filter corners{0, 0,    -1.5, 0, 0, 0, 2, 0, 2, 0,    -1.5, 0, 6,
                         0, -1.5, 0,    2, 0, 2, 0, 0, 0, -1.5, 0,    0};
    const Image light = random_image({150, 70, 1, SampleType::u16}, 1);
    Undeveloped frame{hold_in_memory(borrowed(light), true),
                      master_between(light.shape(), 0, 900, 3),
                      master_between(light.shape(), 0.5, 1.1, 5),
                      1.25F,
                      {{7, 9, 0, 1234}}};
    set_filter(frame.colour, "0112");
    const auto calibrated = [&](int x, int y) {
      x = 149 - std::abs(149 - std::abs(x));
      y = 69 - std::abs(69 - std::abs(y));
      if (x == 7 && y == 9) return 1234.0;
      return (light.at(x, y) - 1.25 * frame.dark->held_image()->at(x, y)) /
             frame.flat->held_image()->at(x, y);
    };
    const Image result = prepared_by(backend(), {std::make_shared<const Undeveloped>(frame)});
    for (int i = 0; i < 3 * 150 * 70; ++i) {
      const int x = i % 150;
      const int y = i / 150 % 70;
      const int channel = i / (150 * 70);
      const int own = x % 2 + y % 2;
      const Filter& filter = channel == 1 ? cross : own == 1 ? beside : corners;
      const bool turned = own == 1 && y % 2 != channel / 2;
      double wanted = 0;
      for (int tap = 0; tap < 25; ++tap)
        wanted +=
            filter[turned ? tap % 5 * 5 + tap / 5 : tap] / 8 * calibrated(x + tap % 5 - 2, y + tap / 5 - 2);
      QCOMPARE_LT(std::abs(result.at(x, y, channel) - (own == channel ? calibrated(x, y) : wanted)), 0.1);
    }
  }

  void any_part_of_any_frame_has_the_same_bits() {
    static std::map<int, Image> wanted;
    for (int seed = 0; seed < (kSanitized ? 12 : 36); ++seed) {
      const Preparation frame = assorted_preparation(seed);
      if (!wanted.contains(seed)) wanted[seed] = pixel_by_pixel(frame);
      const std::string context = std::to_string(seed);
      COMPARE_IMAGES_IN(prepared_by(backend(), frame), wanted[seed], context);
      COMPARE_IMAGES_IN(through_combiner(backend(), PreparedFrames({&frame}), seed % 2 == 0), wanted[seed],
                        context);
      if (seed % 6 != 1) continue;
      const auto small = backend_within(120'000);
      const Preparation again = assorted_preparation(seed);
      COMPARE_IMAGES_IN(through_combiner(*small, PreparedFrames({&again}), false), wanted[seed], context);
    }
  }

  void bent_and_stencilled_frames_have_the_same_bits() {
    static std::map<int, Image> wanted;
    for (int seed = 0; seed < (kSanitized ? 4 : 12); ++seed) {
      const Preparation frame = bent_preparation(seed);
      if (!wanted.contains(seed)) wanted[seed] = pixel_by_pixel(frame);
      const std::string context = std::to_string(seed);
      COMPARE_IMAGES_IN(prepared_by(backend(), frame), wanted[seed], context);
      COMPARE_IMAGES_IN(through_combiner(backend(), PreparedFrames({&frame}), seed % 2 == 0), wanted[seed],
                        context);
    }
  }

  void a_mesh_of_whole_pixels_moves_each_sample_that_far() {
    const auto image = std::make_shared<const Image>(random_image({150, 70, 1, SampleType::f32}, 1));
    Mesh shear{Lattice::over({0, 0, 150, 70}, 8)};
    for (std::int64_t node = 0; node < shear.lattice.size(); ++node)
      shear.nodes[node] = {static_cast<std::int16_t>(node / shear.lattice.columns * 8 * 16), -16};
    const Image bent = prepared_by(backend(), {std::make_shared<const Undeveloped>(Undeveloped::plain(image)),
                                               WarpPlan(image->shape(), {}, {Shared(std::move(shear))})});
    for (int y = 1; y < 70; ++y) QCOMPARE(bent.at(20, y, 0), image->at(20 + y, y - 1, 0));
  }

  void burnt_pixels_give_way_only_to_as_much_light() {
    Image burnt = constant_image({150, 70, 1, SampleType::f32}, 100);
    Image other = constant_image(burnt.shape(), 100);
    // The witness sees a star that lies on the corner of four cells, but not the glint.
    for (Image* image : {&burnt, &other}) set_sample(*image, 128, 32, 0, image == &burnt ? 1000 : 3000);
    set_sample(burnt, 20, 20, 0, 1000);
    const Preparation witness{std::make_shared<const Undeveloped>(Undeveloped::plain(borrowed(other)))};
    for (const bool warps : {false, true}) {
      Preparation frame{std::make_shared<const Undeveloped>(Undeveloped::plain(borrowed(burnt)))};
      if (warps) frame.warp.emplace(burnt.shape(), Transform());
      frame.witnesses = {&witness};
      frame.ceiling = 970;
      Image wanted = burnt.clone();
      for (int i = 0; i < 9; ++i) {
        set_sample(wanted, 127 + i % 3, 31 + i / 3, 0, missing_float());
        if (i != 4) set_sample(wanted, 19 + i % 3, 19 + i / 3, 0, missing_float());
      }
      COMPARE_IMAGES(through_combiner(backend(), PreparedFrames({&frame, &witness}), false), wanted);
    }
  }

  void frames_are_measured_alike() {
    for (int seed = 0; seed < 12; ++seed) {
      Preparation frame = assorted_preparation(seed).unlevelled();
      frame.nearest = true;
      const int bin = 1 + seed % 4;
      const int size = 4 + 2 * (seed % 3);
      const auto measured = [&](Backend& on) {
        std::pair both{poisoned_image({150 / bin, 70 / bin, 1, SampleType::f32}),
                       poisoned_image({150 / size, 70 / size, 4, SampleType::f32})};
        on.start_developer()->reduce(*frame.frame, 0.25F, bin, channel_plane(both.first, 0), {});
        on.start_developer()->measure(frame, {size, 0, planes_of(both.second)}, {});
        settle(both.first);
        return both;
      };
      const auto [reduced, squares] = measured(seed % 2 == 0 ? backend() : *backend_within(120'000));
      const auto [wanted_reduced, wanted_squares] = measured(*make_cpu_backend(1));
      COMPARE_IMAGES_IN(reduced, wanted_reduced, std::to_string(seed));
      COMPARE_IMAGES_IN(squares, wanted_squares, std::to_string(seed));

      const Image pixels = prepared_by(*make_cpu_backend(1), frame);
      for (int square = 0; square < squares.shape().pixels(); ++square) {
        const auto [row, column] = std::div(square, 150 / size);
        double sum = 0;
        for (int i = 0; i < size * size; ++i)
          sum += pixels.at(column * size + i % size, row * size + i / size, 1);
        if (!std::isnan(sum))
          QCOMPARE_LE(std::abs(squares.at(column, row, 1) * size * size - sum), 1e-4 * std::abs(sum) + 0.1);
      }
    }
  }

  void reducing_takes_means_without_hot_pixels() {
    Image slope({150, 70, 3, SampleType::u16});
    for (int i = 0; i < slope.shape().samples(); ++i) slope.samples<std::uint16_t>()[i] = 10 * (i % 150);
    set_sample(slope, 61, 31, 2, 60'000);
    Image reduced = poisoned_image({50, 23, 1, SampleType::f32});
    backend().start_developer()->reduce(Undeveloped::plain(borrowed(slope)), 1, 3, channel_plane(reduced, 0),
                                        {});
    for (int i = 0; i < 50 * 23; ++i) {
      if (i % 50 > 0 && i % 50 < 49)
        QCOMPARE_LT(std::abs(reduced.at(i % 50, i / 50) - 30 * (3 * (i % 50) + 1)), 4);
    }
  }
};

CAIRN_SUITE(PrepareTest, QCoreApplication)
#include "prepare_test.moc"
