// The background is a polynomial through the medians of small patches. Patches on objects or on the ground
// are found by clipping, from two starts and at three degrees, and the fit that explains the patches best is
// taken.

#include "core/steps/flatten.hpp"

#include <algorithm>
#include <numeric>

#include "core/align/linear_fit.hpp"
#include "core/image/maths.hpp"
#include "core/ops/quantile.hpp"
#include "core/steps/gauge.hpp"

namespace cairn::step {
namespace {

constexpr int kSkyTerms = formula::Flattened::kTerms;

using Marks = std::vector<bool>;

/// [j][i] goes with uⁱ vʲ.
struct Polynomial {
  std::array<std::array<double, kSkyTerms>, kSkyTerms> terms{};

  double operator()(const Point& at) const {
    double sum = 0;
    for (int j = kSkyTerms - 1; j >= 0; --j) {
      double row = 0;
      for (int i = kSkyTerms - 1 - j; i >= 0; --i) row = row * at.x + terms[j][i];
      sum = sum * at.y + row;
    }
    return sum;
  }
};

class SkyGrid {
 public:
  SkyGrid(const Patches& patches, const Shape& shape) : across_(patches.across()) {
    for (const Point& centre : patches.centres) {
      places.push_back({(2 * centre.x + 1) / static_cast<double>(shape.width) - 1,
                        (2 * centre.y + 1) / static_cast<double>(shape.height) - 1});
    }
  }

  /// Too few patches get a lower degree.
  Polynomial fit(std::span<const float> values, const Marks& sky, int degree) const {
    const auto unknowns = [&] { return (degree + 1) * (degree + 2) / 2; };
    while (degree > 0 && std::ranges::count(sky, true) < 3 * unknowns()) --degree;
    std::vector<double> rows;
    std::vector<double> wanted;
    for (std::size_t cell = 0; cell < places.size(); ++cell) {
      if (!sky[cell]) continue;
      wanted.push_back(values[cell]);
      double v = 1;
      for (int j = 0; j <= degree; ++j, v *= places[cell].y) {
        double u = 1;
        for (int i = 0; i + j <= degree; ++i, u *= places[cell].x) rows.push_back(u * v);
      }
    }
    const std::vector<double> solution = align::fit_linear(rows, wanted, unknowns());
    Polynomial polynomial;
    auto next = solution.begin();
    for (int j = 0; j <= degree; ++j) {
      for (int i = 0; i + j <= degree; ++i) polynomial.terms[j][i] = *next++;
    }
    return polynomial;
  }

  std::vector<float> residuals(std::span<const float> values, const Polynomial& model) const {
    std::vector<float> left(values.size());
    for (std::size_t cell = 0; cell < left.size(); ++cell)
      left[cell] = static_cast<float>(values[cell] - model(places[cell]));
    return left;
  }

  /// The mean of each patch and its neighbours, which shows an object's faint wings.
  std::vector<float> smoothed(std::span<const float> values, float limit) const {
    std::vector<float> means(values.size());
    const int down = static_cast<int>(values.size()) / across_;
    for (int cell = 0; cell < std::ssize(values); ++cell) {
      int count = 0;
      for (int y = std::max(cell / across_ - 1, 0); y <= std::min(cell / across_ + 1, down - 1); ++y) {
        for (int x = std::max(cell % across_ - 1, 0); x <= std::min(cell % across_ + 1, across_ - 1); ++x) {
          const float value = values[y * across_ + x];
          means[cell] += is_finite(value) ? std::clamp(value, -limit, limit) : 0;
          ++count;
        }
      }
      means[cell] /= static_cast<float>(count);
    }
    return means;
  }

  /// From −1 to 1.
  std::vector<Point> places;

 private:
  int across_;
};

std::vector<float> marked(std::span<const float> values, const Marks& marks) {
  std::vector<float> chosen;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (marks[i]) chosen.push_back(values[i]);
  }
  return chosen;
}

Marks where(std::span<const float> values, const auto& test) {
  Marks marks(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) marks[i] = is_finite(values[i]) && test(values[i], i);
  return marks;
}

std::vector<float> sizes_of(std::vector<float> values) {
  for (float& value : values) value = std::abs(value);
  return values;
}

/// The half of the patches that a quadratic fits best (Rousseeuw's least trimmed squares), from a start with
/// all, the darker or the brighter ones.
Marks smoothest_half(const SkyGrid& grid, std::span<const float> light, const Marks& usable) {
  std::vector<float> all = marked(light, usable);
  const double middle = quantile(all, 0.5);
  Marks best;
  double least = std::numeric_limits<double>::infinity();
  for (const int side : {0, -1, 1}) {
    Marks sky = where(light, [&](float value, std::size_t) { return side * (value - middle) >= 0; });
    double limit = 0;
    for (int round = 0; round < 6; ++round) {
      const std::vector<float> sizes = sizes_of(grid.residuals(light, grid.fit(light, sky, 2)));
      std::vector<float> known = marked(sizes, usable);
      limit = quantile(known, 0.5);
      sky = where(sizes, [&](float size, std::size_t) { return size <= limit; });
    }
    if (limit < least) std::tie(least, best) = std::pair(limit, sky);
  }
  return best;
}

/// Far darker than the sky that was fitted there.
bool is_ground(float light, float residual) {
  return residual < 0 && light < 0.7 * (light - residual);
}

struct Candidate {
  SkyPatches sky;
  /// Of the sky about its fit.
  double spread = 0;
};

/// Fits and clips once for each of the degrees.
Candidate clipped(const SkyGrid& grid, std::span<const float> light, Marks sky,
                  std::initializer_list<int> degrees, double noise) {
  const auto usable = std::ranges::count_if(light, is_finite);
  const auto [low, high] = std::ranges::minmax(marked(light, sky));
  float spread = 0;
  for (const int degree : degrees) {
    const std::vector<float> left = grid.residuals(light, grid.fit(light, sky, degree));
    std::vector<float> sizes = sizes_of(marked(left, sky));
    spread = static_cast<float>(std::max({1.4826 * quantile(sizes, 0.5), noise, 5e-4 * (high - low)}));
    const std::vector<float> wide = grid.smoothed(left, 6 * spread);
    // Objects only ever add light, so a patch that is a little too dark means that the fit is too high.
    Marks next = where(left, [&](float value, std::size_t cell) {
      return value < 3 * spread && value > -12 * spread && wide[cell] < spread;
    });
    if (5 * std::ranges::count(next, true) < usable) break;
    sky = std::move(next);
  }
  return {{std::move(sky), std::max(degrees)}, spread};
}

SkyPatches find_sky(const SkyGrid& grid, std::span<const float> light, const Marks& usable, double noise) {
  std::vector<Candidate> candidates;
  Marks grown = smoothest_half(grid, light, usable);
  for (const int d : {2, 4, 6}) {
    grown = candidates.emplace_back(clipped(grid, light, grown, {d, d, d, d, d, d}, noise)).sky.marks;
    candidates.push_back(clipped(grid, light, usable, {2, d - 1, d, d, d, d, d, d, d}, noise));
  }
  const double spread = std::ranges::min(candidates, {}, &Candidate::spread).spread;
  // By Cauchy's loss. Light that is left over is cheap in the middle, where objects are, and dear at the
  // edges, where glow is.
  const auto cost = [&](const Candidate& one) {
    const auto& [sky, degree] = one.sky;
    const std::vector<float> left = grid.residuals(light, grid.fit(light, sky, degree));
    double total = 6.0 * (degree + 1) * (degree + 2);
    for (std::size_t cell = 0; cell < left.size(); ++cell) {
      const bool inner = std::max(std::abs(grid.places[cell].x), std::abs(grid.places[cell].y)) < 0.85;
      const double weight = sky[cell] || left[cell] < 0 ? 3 : inner ? 0.6 : 4;
      const bool ground = !sky[cell] && is_ground(light[cell], left[cell]);
      if (usable[cell]) total += ground ? 3 : weight * maths::log(1 + maths::pow(left[cell] / spread, 2) / 2);
    }
    return total;
  };
  std::vector<double> costs(candidates.size());
  std::ranges::transform(candidates, costs.begin(), cost);
  return candidates[std::ranges::min_element(costs) - costs.begin()].sky;
}

formula::Flattened model_of(const SkyGrid& grid, std::span<const float> values, const Marks& sky,
                            const Marks& usable, double degree, bool has_ground) {
  const double lower = std::floor(degree);
  Polynomial model = grid.fit(values, sky, static_cast<int>(lower));
  const Polynomial freer = degree > lower ? grid.fit(values, sky, static_cast<int>(lower) + 1) : model;
  formula::Flattened flattened{};
  for (int j = 0; j < kSkyTerms; ++j) {
    for (int i = 0; i < kSkyTerms; ++i) {
      model.terms[j][i] += (degree - lower) * (freer.terms[j][i] - model.terms[j][i]);
      flattened.terms[j][i] = static_cast<float>(model.terms[j][i]);
    }
  }
  std::vector<float> fitted(values.size());
  std::ranges::transform(grid.places, fitted.begin(),
                         [&](const Point& at) { return static_cast<float>(model(at)); });
  const auto [low, high] = std::ranges::minmax(marked(fitted, sky));
  const float margin = (high - low) * (has_ground ? 0.1F : 0.5F);
  flattened.span = {low - margin, high + margin};
  std::vector<float> levels = marked(fitted, has_ground ? sky : usable);
  flattened.level = std::clamp(static_cast<float>(quantile(levels, 0.5)), low, high);
  flattened.spares_ground = has_ground && flattened.span.low > 0;
  return flattened;
}

}  // namespace

void Flatten::bind(Sheet& sheet, Gauge& gauge) const {
  const int channels = sheet.shape.channels;
  const std::vector<float> evenly(channels, 1.0F / static_cast<float>(channels));
  const double noise = noise_in(gauge.patches(sheet, Gauge::Look::quick), evenly);
  const Patches& patches = gauge.patches(sheet, Gauge::Look::close);
  const SkyGrid grid(patches, sheet.shape);
  std::vector<float> light(grid.places.size());
  for (const std::vector<float>& medians : patches.medians) {
    for (std::size_t cell = 0; cell < light.size(); ++cell) light[cell] += medians[cell] * evenly[0];
  }
  const Marks usable = where(light, [](float, std::size_t) { return true; });
  if (std::ranges::count(usable, true) == 0) return;

  // A median is a quarter noisier than a mean. Whole numbers and floats both have a least step.
  const double least_step = 1e-6 * std::ranges::max(sizes_of(marked(light, usable)));
  if (!patches.sky)
    patches.sky = find_sky(grid, light, usable, std::max({1.25 * noise / patches.side, least_step, 1e-30}));
  const Marks& sky = patches.sky->marks;
  const int found = patches.sky->degree;
  const std::vector<float> left = grid.residuals(light, grid.fit(light, sky, found));
  const double degree =
      std::lerp(1.0 * found, smoothness < 0.5 ? kSkyTerms - 1.0 : 1.0, std::abs(2 * smoothness - 1));
  const Marks ground = where(left, [&](float value, std::size_t cell) {
    return !sky[cell] && value < -3 * noise && is_ground(light[cell], value);
  });
  const bool has_ground = 30 * std::ranges::count(ground, true) > std::ssize(ground);

  std::vector<formula::Flattened> models;
  models.reserve(patches.medians.size());
  for (const std::vector<float>& medians : patches.medians)
    models.push_back(model_of(grid, medians, sky, usable, degree, has_ground));
  sheet.add([models, shape = sheet.shape](const PassWork& work) {
    const auto to_unit = [&](std::int64_t side, float(&line)[2]) {
      line[0] = static_cast<float>(2.0 * work.scale / static_cast<double>(side));
      line[1] = line[0] / 2 - 1;
    };
    work.change_channels([&](const Plane& source, std::size_t channel) {
      formula::Flattened one = models[channel];
      one.source = source;
      to_unit(shape.width, one.across);
      to_unit(shape.height, one.down);
      return one;
    });
  });
  sheet.tones = std::max(sheet.tones, Tones::shifted);
}

}  // namespace cairn::step
