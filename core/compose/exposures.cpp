// Radiance from an exposure bracket. Frames join one anchor in turn, each where it is not clipped and agrees
// with what is known so far, so that a mover is taken from one frame alone.

#include <cmath>
#include <numeric>

#include "core/align/filters.hpp"
#include "core/calibrate/saturation.hpp"
#include "core/compose/composers.hpp"
#include "core/compose/fusion.hpp"
#include "core/image/maths.hpp"
#include "core/io/capture.hpp"
#include "core/io/display_colour.hpp"
#include "core/ops/host_planes.hpp"
#include "core/stack/result.hpp"

namespace cairn {
namespace {

using align::Raster;

constexpr int kGhostCell = 4;
/// Frames may differ by this share, and this many deviations of their noise, without anything having moved.
constexpr float kGhostShare = 0.12F;
constexpr float kGhostDeviations = 5;
constexpr float kBrightMover = 1.5F;

std::span<float> row_of(Image& image, std::int64_t y, int channel) {
  return image.plane<float>(channel).subspan(y * image.width(), image.width());
}

const float* row_of(const Image& image, std::int64_t y, int channel) {
  return &image.plane<float>(channel)[y * image.width()];
}

/// The greatest of each pixel's samples. What is missing counts as 0.
void take_highest(const Image& image, std::int64_t y, std::span<float> highest) {
  for (int channel = 0; channel < image.channels(); ++channel) {
    std::transform(highest.begin(), highest.end(), row_of(image, y, channel), highest.begin(),
                   [](float most, float own) { return std::max(most, own); });
  }
}

class RadianceMerger {
 public:
  RadianceMerger(const Composition& frames, double full_scale)
      : frames_(frames), scale_(static_cast<float>(full_scale)) {
    std::vector<ExposureSample> samples;
    for (std::size_t frame = 0; frame < frames.frames().size(); ++frame)
      whites_.push_back(static_cast<float>(samples.emplace_back(sample_of(frame)).white));
    const Metadata& first = metadata_of(0);
    const bool linear = first.linear || first.fits;
    const bool silent = first.icc_profile.empty() && frames.work.catalog.shape.type != SampleType::u8;
    found_ = compare_exposures(
        samples, linear ? Response() : Response(light_curve(first.icc_profile, frames.channels() / 2)),
        !linear && silent);
    const std::size_t reference = frames.reference().value_or(middle_frame());
    const double unit = found_.exposures[reference];
    for (double& exposure : found_.exposures) exposure /= unit;
    anchor_ = frames.work.settings.reference_named ? reference : middle_frame();
  }

  const Bracketing& found() const { return found_; }

  /// On the reference's scale, with 1 as its white. Where the frame is clipped it only says that there was at
  /// least so much light, and more in `merged` stands.
  Image light_of(std::size_t frame, const Rect& part, const Image& merged) const {
    Image image = frames_.read(frame, part);
    const Raster headroom = headroom_of(frame, image);
    if (4 * std::ranges::count(headroom.values, 0.0F) > part.pixels()) {
      frames_.work.runtime.diagnostics.warn(
          {Concern::result, frames_.frames()[frame].path.filename().string() +
                                " is clipped under some of its strokes, which cannot show what was there. "
                                "Paint from a darker frame."});
    }
    to_light(frame, image);
    const Rect& area = frames_.area();
    const Image known = cut_out(merged, {part.x - area.x, part.y - area.y, part.width, part.height});
    for (std::size_t i = 0; i < image.samples<float>().size(); ++i) {
      float& own = image.samples<float>()[i];
      const float more = known.samples<float>()[i] - own;
      if (more > 0) own += (1 - headroom.values[i % headroom.values.size()]) * more;
    }
    return image;
  }

  Image merge() {
    const Rect& area = frames_.area();
    mean_ = Image({area.width, area.height, frames_.channels(), SampleType::f32});
    std::ranges::fill(mean_.samples<float>(), 0.0F);
    for (Raster* raster : {&weight_, &trust_, &least_}) *raster = Raster(area.width, area.height);
    std::vector<std::size_t> order(whites_.size());
    std::iota(order.begin(), order.end(), 0);
    // Darker frames come first, so that a brighter one's movers are known for such where the anchor is
    // clipped.
    std::ranges::stable_sort(order, {}, [&](std::size_t frame) {
      const double stops = maths::log(found_.exposures[frame] / found_.exposures[anchor_]);
      return std::tuple(frame != anchor_, stops > 0, std::abs(stops));
    });
    for (std::size_t i = 0; i < order.size(); ++i) {
      frames_.work.runtime.progress(Stage::stacking, static_cast<std::int64_t>(i), std::ssize(order));
      add(order[i]);
    }
    frames_.each_row([&](int y) {
      for (int channel = 0; channel < mean_.channels(); ++channel) {
        const std::span row = row_of(mean_, y, channel);
        std::transform(row.begin(), row.end(), weight_.row(y), row.begin(),
                       [](float mean, float weight) { return weight > 0 ? mean : NAN; });
      }
    });
    weight_ = trust_ = least_ = Raster();
    return std::move(mean_);
  }

 private:
  const Metadata& metadata_of(std::size_t frame) const {
    return *frames_.held.traits_of(frames_.slot(frame)).metadata;
  }

  std::size_t middle_frame() const {
    std::vector<double> sorted = found_.exposures;
    std::ranges::sort(sorted);
    return std::ranges::find(found_.exposures, sorted[(sorted.size() - 1) / 2]) - found_.exposures.begin();
  }

  ExposureSample sample_of(std::size_t frame) const {
    constexpr int kRows = 160;
    const Rect& area = frames_.area();
    const int rows = std::min(kRows, area.height);
    Image scatter({area.width, rows, 1, SampleType::f32});
    for (int row = 0; row < rows; ++row) {
      const Image line =
          frames_.read(frame, {area.x, area.y + (2 * row + 1) * area.height / (2 * rows), area.width, 1});
      std::ranges::copy(line.plane<float>(line.channels() / 2),
                        &scatter.samples<float>()[std::int64_t{row} * area.width]);
    }
    const Metadata& metadata = metadata_of(frame);
    scatter.metadata.full_scale = scale_;
    double white = std::min<double>(
        metadata.saturation.value_or(
            frames_.work.catalog.shape.type == SampleType::u8 ? scale_ : saturation_of(scatter)),
        1e3 * scale_);
    // A DNG's baseline exposure is in its colour matrix.
    if (const ColourSteps& colour = frames_.preparation(frame).frame->colour; colour.converts)
      white *= colour.matrix[3] + colour.matrix[4] + colour.matrix[5];
    ExposureSample sample{{}, white / scale_, {}};
    const std::size_t stride = scatter.samples<float>().size() / 150'000 | 1;
    for (std::size_t i = 0; i < scatter.samples<float>().size(); i += stride)
      sample.values.push_back(static_cast<float>(scatter.samples<float>()[i] / white));
    const double aperture = capture_of(metadata).f_number.value_or(1);
    if (metadata.frame_exposure_seconds)
      sample.exposure = *metadata.frame_exposure_seconds * (metadata.fits ? 1 : metadata.gain.value_or(1)) /
                        (aperture * aperture);
    return sample;
  }

  void to_light(std::size_t frame, Image& image) const {
    const auto gain = static_cast<float>(1 / found_.exposures[frame]);
    frames_.work.runtime.workers.in_parallel(image.height() * image.channels(), [&](std::size_t row) {
      found_.response.to_light(image.samples<float>().subspan(row * image.width(), image.width()), scale_,
                               gain);
    });
  }

  /// From 1 down to 0 as the pixel or a neighbour nears clipping.
  Raster headroom_of(std::size_t frame, const Image& image) const {
    const float full = (found_.response.is_linear() ? 0.78F : 0.86F) * whites_[frame] * scale_;
    const float none = (found_.response.is_linear() ? 0.92F : 0.95F) * whites_[frame] * scale_;
    Raster headroom(static_cast<int>(image.width()), static_cast<int>(image.height()));
    frames_.work.runtime.workers.in_parallel(headroom.height, [&](std::size_t index) {
      const auto y = static_cast<int>(index);
      std::vector<float> highest(headroom.width + 2);
      for (int near = std::max(y - 1, 0); near <= std::min(y + 1, headroom.height - 1); ++near)
        take_highest(image, near, std::span(highest).subspan(1, headroom.width));
      float* const row = headroom.row(y);
      for (int x = 0; x < headroom.width; ++x) {
        const float most = std::max(std::max(highest[x], highest[x + 1]), highest[x + 2]);
        row[x] = std::min(std::max((none - most) * (1 / (none - full)), 0.0F), 1.0F);
      }
    });
    return headroom;
  }

  /// For a row of cells, the sums of the frame's difference from what is known, and of the greater of the
  /// two.
  void compare(const Image& light, const Raster& headroom, int channel, int row, float* differences,
               float* levels) const {
    const int cells = divide_up(headroom.width, kGhostCell);
    std::vector<float> difference(std::size_t{1} * cells * kGhostCell);
    std::vector<float> level = difference;
    for (int y = row * kGhostCell; y < std::min((row + 1) * kGhostCell, headroom.height); ++y) {
      const float* const own = row_of(light, y, channel);
      const float* const known = row_of(mean_, y, channel);
      const float* const room = headroom.row(y);
      const float* const trust = trust_.row(y);
      for (int x = 0; x < headroom.width; ++x) {
        // What is clipped shows too little light. Far too much is a mover, whose rim is not clipped.
        const float least = room[x] < 0.5F ? kBrightMover * known[x] : -INFINITY;
        const float trusted = trust[x] < 0.5F ? NAN : own[x];
        const float apart = own[x] - known[x];
        const float greater = std::max(own[x], known[x]);
        difference[x] += trusted >= least ? apart : 0;
        level[x] += trusted >= least ? greater : 0;
      }
    }
    for (std::ptrdiff_t cell = 0; cell < cells; ++cell) {
      const auto sum = [&](const std::vector<float>& columns) {
        return std::accumulate(&columns[cell * kGhostCell], &columns[cell * kGhostCell] + kGhostCell, 0.0F);
      };
      differences[cell] = sum(difference);
      levels[cell] = sum(level);
    }
  }

  /// For each pixel, 0 where the frame shows something else than is known, rising to 1 away from that.
  Raster agreement_of(const Image& light, const Raster& headroom) const {
    const Raster blank(divide_up(headroom.width, kGhostCell), divide_up(headroom.height, kGhostCell));
    Raster ghosts = blank;
    for (int channel = 0; channel < light.channels(); ++channel) {
      Raster difference = blank;
      Raster level = blank;
      frames_.work.runtime.workers.in_parallel(blank.height, [&](std::size_t index) {
        const auto row = static_cast<int>(index);
        compare(light, headroom, channel, row, difference.row(row), level.row(row));
      });
      Raster compared = difference;
      std::ranges::replace(compared.values, 0.0F, NAN);
      const float noise = kGhostDeviations * align::lower_spread(compared);
      for (std::size_t i = 0; i < ghosts.values.size(); ++i)
        ghosts.values[i] +=
            std::abs(difference.values[i]) > kGhostShare * std::abs(level.values[i]) + noise ? 1 : 0;
    }
    ghosts = align::dilated(ghosts, 2);
    for (float& value : ghosts.values) value = value > 0 ? 0 : 1;
    align::soften(ghosts);
    return align::from_cells(ghosts, kGhostCell, headroom.width, headroom.height);
  }

  void add(std::size_t frame) {
    Image light = frames_.read(frame, frames_.area());
    const Raster headroom = headroom_of(frame, light);
    to_light(frame, light);
    const Raster agreement = frame == anchor_ ? Raster() : agreement_of(light, headroom);
    // Between the weights that photon noise and read noise would ask for.
    const auto exposure = static_cast<float>(found_.exposures[frame] / std::ranges::min(found_.exposures));
    const float worth = exposure * std::sqrt(exposure);
    // Where all are clipped, the darkest has the say.
    const float last_resort = 1e-3F / (exposure * exposure * exposure * exposure) + 1e-30F;
    frames_.each_row([&](int y) {
      std::vector<float> shares = shares_of(light, headroom, agreement, y);
      const float* const room = headroom.row(y);
      float* const total = weight_.row(y);
      float* const trust = trust_.row(y);
      for (std::size_t x = 0; x < shares.size(); ++x) {
        const float weight = shares[x] * (room[x] * worth + last_resort);
        trust[x] += shares[x] * room[x];
        total[x] += weight;
        shares[x] = weight / total[x];
      }
      for (int channel = 0; channel < light.channels(); ++channel) {
        const std::span own = row_of(light, y, channel);
        const std::span mean = row_of(mean_, y, channel);
        for (std::size_t x = 0; x < shares.size(); ++x) {
          const float step = shares[x] * (own[x] - mean[x]);
          mean[x] += shares[x] > 0 ? step : 0;
        }
      }
    });
  }

  /// How far the frame takes part along a row. It also notes the light that the frame shows where it clips.
  std::vector<float> shares_of(const Image& light, const Raster& headroom, const Raster& agreement, int y) {
    std::vector<float> highest(headroom.width);
    take_highest(light, y, highest);
    std::vector<float> shares(headroom.width, 1);
    if (!agreement.values.empty()) std::copy_n(agreement.row(y), shares.size(), shares.begin());
    const float* const room = headroom.row(y);
    const float* const trust = trust_.row(y);
    float* const least = least_.row(y);
    for (std::size_t x = 0; x < shares.size(); ++x) {
      const float share = 1 - std::min(trust[x], 1.0F) * (1 - shares[x]);
      // What others show as clipped cannot be much darker than they say.
      const float told = trust[x] < 0.5F ? least[x] : 0;
      shares[x] = highest[x] < (room[x] > 0 ? 0.5F : 0) * told ? 0 : share;
      least[x] = std::max(least[x], room[x] < 1 ? highest[x] : 0);
    }
    for (int channel = 0; channel < light.channels(); ++channel) {
      std::transform(shares.begin(), shares.end(), row_of(light, y, channel), shares.begin(),
                     [](float share, float own) { return std::isnan(own) ? 0 : share; });
    }
    return shares;
  }

  const Composition& frames_;
  float scale_;
  /// Each frame's clipping level, as a share of the full scale.
  std::vector<float> whites_;
  Bracketing found_;
  std::size_t anchor_ = 0;
  Image mean_;
  Raster weight_;
  /// How many unclipped frames have joined, and the light that the clipped ones showed until one did.
  Raster trust_;
  Raster least_;
};

}  // namespace

Integrated merge_exposures(const Composition& frames) {
  const Stopwatch watch(frames.work.runtime.timings, "stack");
  Integrated result = frames.holding(Image());
  Metadata metadata = std::move(result.image.metadata);
  RadianceMerger merger(frames, result.full_scale);
  Image light = merger.merge();
  retouch(
      frames, [&](std::size_t frame, const Rect& part) { return merger.light_of(frame, part, light); },
      light);
  const auto white = static_cast<float>(result.full_scale);
  const Response& response = merger.found().response;
  if (frames.recipe.method == StackMethod::fuse) {
    const auto [least, greatest] = std::ranges::minmax(merger.found().exposures);
    fuse_exposures(light, least, greatest,
                   response.is_linear() ? Response(std::span<const float>()) : response, white,
                   frames.work.runtime.workers);
    metadata.linear = false;
  } else {
    for (float& sample : light.samples<float>()) sample *= white;
    if (!same_colour_profile(metadata.icc_profile, {}))
      frames.work.runtime.diagnostics.warn(
          {Concern::result,
           "The radiance keeps the primaries of the frames' colour profile, but is marked as linear sRGB."});
    metadata.linear = true;
    metadata.icc_profile.clear();
  }
  light.metadata = std::move(metadata);
  result.image = std::move(light);
  return result;
}

}  // namespace cairn
