#include "core/engine/growing_picture.hpp"

#include "core/ops/host_planes.hpp"
#include "core/recipe/stages.hpp"

namespace cairn {
namespace {

/// With more new frames, the stack itself takes little longer.
constexpr std::size_t kEarlierForEachNew = 4;

std::uint64_t key_of_settings(Recipe recipe) {
  recipe.inputs.clear();
  return StageKeys(recipe)[PipelineStage::integrate];
}

}  // namespace

GrowingPicture::GrowingPicture(std::shared_ptr<const Image> image, const Rect& area,
                               std::span<const Frame> frames, const Recipe& recipe)
    : image_(std::move(image)),
      area_(area),
      frames_(frames.begin(), frames.end()),
      settings_(key_of_settings(recipe)) {}

std::vector<std::size_t> GrowingPicture::new_among(const Forthcoming& whole, const Recipe& recipe) const {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < whole.frames.size(); ++place) {
    if (!frames_.contains(whole.frames[place])) places.push_back(place);
  }
  const bool only_grew =
      frames_.size() + places.size() == whole.frames.size() && settings_ == key_of_settings(recipe);
  const bool fits =
      area_.contains(whole.area) &&
      image_->shape() == Shape{area_.width, area_.height, whole.shape.channels, whole.shape.type} &&
      image_->metadata.full_scale == whole.metadata.full_scale && !image_->has_alpha();
  if (!only_grew || !fits || !has(recipe.method, kAverages) ||
      kEarlierForEachNew * places.size() > frames_.size())
    return {};
  return places;
}

void GrowingPicture::add_to(Image& mean, const Rect& area, std::size_t count, const Workers& workers) const {
  const float share = static_cast<float>(count) / static_cast<float>(count + frames_.size());
  with_sample_type(mean.type(), [&]<class T>(T) {
    workers.in_parallel(area.height, [&](std::size_t y) {
      for (int channel = 0; channel < mean.channels(); ++channel) {
        const T* const earlier =
            &image_->plane<T>(channel)[(area.y - area_.y + y) * area_.width + area.x - area_.x];
        const std::span row = mean.plane<T>(channel).subspan(y * area.width, area.width);
        std::transform(row.begin(), row.end(), earlier, row.begin(), [share](float own, float before) {
          const float all = before + share * (own - before) + (std::is_integral_v<T> ? 0.5F : 0);
          return static_cast<T>(is_nan(own) ? before : is_nan(before) ? own : all);
        });
      }
    });
  });
}

}  // namespace cairn
