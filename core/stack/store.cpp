#include "core/stack/store.hpp"

#include <algorithm>
#include <atomic>

#include "core/cpu/tile_preparer.hpp"

namespace cairn {
namespace {

std::uint64_t new_revision() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Planes planes_at(void* samples, const Rect& area, std::int64_t pitch, int channels, SampleType type) {
  return {{static_cast<std::byte*>(samples), area.width, area, type}, pitch, channels};
}

bool changes_nothing(const Levelling& levelling) {
  return levelling == Levelling{levelling.adjustments} &&
         std::ranges::count(levelling.adjustments, Adjustment()) == std::ssize(levelling.adjustments);
}

}  // namespace

Store::Store(const Shape& shape) : shape_(shape), revision_(new_revision()) {}

int Store::add(Preparation frame) {
  const bool in_floats =
      frame.warp || frame.frame->colour.top == 0 || frame.frame->samples->shape().type == SampleType::f32;
  if (in_floats && shape_.type != SampleType::f32) {
    shape_.type = SampleType::f32;
    revision_ = new_revision();
  }
  frames_.push_back(std::move(frame));
  levellings_.emplace_back();
  return size() - 1;
}

void Store::level(const std::map<int, Levelling>& levellings) {
  std::vector<Levelling> wanted = levellings_;
  levelled_ = !std::ranges::all_of(levellings, [](const auto& one) { return changes_nothing(one.second); });
  for (const auto& [frame, levelling] : levellings) wanted[frame] = levelling;
  if (!levelled_) std::ranges::fill(wanted, Levelling());
  if (wanted == levellings_) return;
  levellings_ = std::move(wanted);
  revision_ = new_revision();
  for (int index = 0; index < size(); ++index) {
    const Levelling& own = levellings_[index];
    Preparation& frame = frames_[index];
    frame = {frame.frame, frame.warp, false,       own.evens_noise, own.adjustments,
             own.field,   {},         own.ceiling, own.part};
    for (const int witness : own.witnesses) frame.witnesses.push_back(&frames_[witness]);
  }
}

Shape Store::shape() const {
  return {shape_.width, shape_.height, shape_.channels, levelled_ ? SampleType::f32 : shape_.type};
}

const Preparation* Store::preparation(int frame) const {
  const Preparation& own = frames_[frame];
  return own.changes_nothing() && own.frame->samples->shape().type == shape().type ? nullptr : &own;
}

const Image* Store::in_memory(int frame) const {
  return preparation(frame) == nullptr ? frames_[frame].frame->samples->held_image() : nullptr;
}

void Store::read(int frame, const Rect& area, std::byte* samples, std::int64_t pitch) const {
  const Planes target = planes_at(samples, area, pitch, shape_.channels, shape().type);
  preparation(frame) == nullptr ? frames_[frame].frame->samples->read(target)
                                : cpu::TilePreparer().prepare(frames_[frame], target);
}

void Store::read_floats(int frame, const Rect& area, float* samples, std::int64_t pitch,
                        bool levelled) const {
  const Planes target = planes_at(samples, area, pitch, shape_.channels, SampleType::f32);
  levelled ? cpu::TilePreparer().prepare(frames_[frame], target)
           : cpu::TilePreparer().prepare(frames_[frame].unlevelled(), target);
}

void Store::read_unmoved(int frame, const Rect& area, float* samples, std::int64_t pitch) const {
  cpu::TileDeveloper().develop(*frames_[frame].frame,
                               planes_at(samples, area, pitch, shape_.channels, SampleType::f32));
}

}  // namespace cairn
