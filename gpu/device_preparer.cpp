#include "gpu/device_preparer.hpp"

#include <algorithm>

namespace cairn::gpu {
namespace {

/// Larger pieces would save nothing.
constexpr std::int64_t kMostPiecePixels = 8 << 20;
/// A piece of a colour frame takes about half of this.
constexpr std::int64_t kFreeBytesForPixel = 80;

}  // namespace

bool DevicePreparer::can_prepare(const Preparation& frame) {
  return !frame.evens_noise && std::ssize(frame.witnesses) <= SampleStep::kMostWitnesses &&
         std::ranges::none_of(frame.witnesses, &Preparation::evens_noise);
}

void DevicePreparer::release() {
  rooms_ = {};
  lights_room_ = {};
  samples_.release();
  most_pixels_ = 0;
}

void DevicePreparer::run(const decltype(PrepareCall::step)& step, const Rect& items, std::int64_t taps,
                         const std::stop_token& stop) {
  const int threads = block_threads(queue_.card().limits(), PrepareCall::kMaxThreads);
  const Work work{divide_up(items.width, PrepareCall::kBlockWidth),
                  divide_up(items.height, threads / PrepareCall::kBlockWidth), threads, 0,
                  byte_count(taps * threads, SampleType::f32)};
  queue_.launch({PrepareCall{step, items}, work}, stop);
}

std::byte* DevicePreparer::upload(const Parcel& parcel) {
  std::byte* const tables = rooms_.tables.take(queue_, std::ssize(parcel.bytes()));
  if (!parcel.bytes().empty()) queue_.upload(parcel.bytes().data(), tables, std::ssize(parcel.bytes()));
  return tables;
}

Planes DevicePreparer::calibrate(const Undeveloped& frame, const Rect& stored, const std::stop_token& stop) {
  const auto master = [&](const std::shared_ptr<const StoredSamples>& samples, Workspace& room) {
    return samples ? samples_.fetch(*samples, stored, room, stop) : Planes();
  };
  // The masters are asked for first, since all frames share them.
  const Planes dark = master(frame.dark, rooms_.dark);
  const Planes flat = master(frame.flat, rooms_.flat);
  const Planes own = samples_.fetch(*frame.samples, stored, rooms_.stored, stop);
  const Planes calibrated = rooms_.calibrated.over(queue_, stored, own.channels);
  run(CalibrateStep{own, dark, flat, frame.dark_gain, calibrated}, stored, 4 * own.channels, stop);
  if (const std::span<const Repair> repairs = frame.repairs_in_rows(stored); !repairs.empty()) {
    Parcel parcel;
    parcel.add(repairs);
    run(RepairStep{reinterpret_cast<const Repair*>(upload(parcel)), calibrated},
        {0, 0, static_cast<int>(repairs.size()), 1}, 4, stop);
  }
  return calibrated;
}

Planes DevicePreparer::develop(const Undeveloped& frame, const Rect& area, const std::stop_token& stop) {
  const ColourSteps& colour = frame.colour;
  ColourStep step{calibrate(frame, frame.stored_for(area), stop), {}, {}, colour, frame.layout(), {}};
  if (colour.period == 0 && !colour.converts && frame.orientation == 1) return step.calibrated;
  const Rect own = step.layout.stored_area(area);
  if (colour.period > 0) {
    step.balanced = rooms_.balanced.over(queue_, own.grown(colour.reach()), 1);
    run(BalanceStep{step.calibrated, colour, step.layout.stored(), step.balanced}, step.balanced.area(), 2,
        stop);
  }
  if (colour.period > 2) {
    step.greens = rooms_.greens.over(queue_, own.grown(kBayerReach), 1);
    run(GreenStep{step.balanced, colour, step.greens}, step.greens.area(), 50, stop);
  }
  step.target = rooms_.developed.over(queue_, area, frame.shape().channels);
  run(step, area, colour.period > 2 ? 150 : 16 + step.target.channels, stop);
  return step.target;
}

void DevicePreparer::sample(const Preparation& frame, const Planes& target, const Lights* lights,
                            const std::stop_token& stop) {
  const Rect& area = target.area();
  const Rect read = frame.developed_for(area);
  const Rect whole = frame.frame->layout().upright();
  SampleStep step{develop(*frame.frame, read.empty() ? Rect{0, 0, 1, 1} : read, stop), whole,
                  frame.frame->possible_samples()};
  step.cell_area = WarpPlan::cells_under(area);
  std::vector<WarpCell> cells;
  for (int row = step.cell_area.y; frame.warp && row < step.cell_area.bottom(); ++row) {
    for (int column = step.cell_area.x; column < step.cell_area.right(); ++column)
      cells.push_back(frame.warp->cell(column, row));
  }
  Parcel parcel;
  const std::array offsets{parcel.add(cells), parcel.add(frame.adjustments), parcel.add(frame.field)};
  const auto pack = [&](const auto& nodes, const Rect& pixels, auto& view) {
    if (!nodes) return std::int64_t{-1};
    const auto needed = nodes->under(pixels);
    view.lattice = needed.lattice;
    return parcel.add(needed.nodes);
  };
  const Bending bending = frame.warp ? frame.warp->bending() : Bending();
  const std::array places{pack(bending.mesh, area, step.mesh),
                          pack(bending.usable, step.developed.area(), step.usable),
                          pack(frame.part, area, step.part)};
  const std::byte* const tables = upload(parcel);
  if (frame.warp) step.cells = reinterpret_cast<const WarpCell*>(tables + offsets[0]);
  if (!frame.adjustments.empty()) step.adjustments = reinterpret_cast<const Adjustment*>(tables + offsets[1]);
  if (!frame.field.empty()) step.field = reinterpret_cast<const float*>(tables + offsets[2]);
  if (bending.mesh) step.mesh.nodes = reinterpret_cast<const MeshNode*>(tables + places[0]);
  if (bending.usable) step.usable.nodes = reinterpret_cast<const std::uint8_t*>(tables + places[1]);
  if (frame.part) step.part.nodes = reinterpret_cast<const std::uint8_t*>(tables + places[2]);
  step.nearest = frame.nearest;
  step.grid = FieldGrid::over(whole);
  step.ceiling = frame.ceiling;
  for (std::size_t i = 0; lights != nullptr && i < frame.witnesses.size(); ++i)
    step.witness_lights[step.witnesses++] = lights->at(frame.witnesses[i]);
  step.adds_channels = target.channels < step.developed.channels;
  step.target = target;
  run(step, area, std::int64_t{kWarpTaps} * kWarpTaps * step.developed.channels, stop);
}

Planes DevicePreparer::prepare_alone(const Preparation& frame, const Rect& area,
                                     const std::stop_token& stop) {
  const Planes target = rooms_.prepared.over(queue_, area, frame.frame->shape().channels);
  sample(frame, target, nullptr, stop);
  return target;
}

void DevicePreparer::in_pieces(const Rect& area, const std::function<Rect(const Rect&)>& pixels_read,
                               const std::function<void(const Rect&)>& work) {
  if (most_pixels_ == 0)
    most_pixels_ =
        std::clamp<std::int64_t>(queue_.card().free_memory() / kFreeBytesForPixel, 1, kMostPiecePixels);
  if (const std::int64_t pixels = std::max(area.pixels(), pixels_read(area).pixels());
      pixels <= most_pixels_ || area.pixels() == 1) {
    try {
      return work(area);
    } catch (const OutOfMemory&) {
      rooms_ = {};
      samples_.release();
      if (area.pixels() == 1) throw;
      most_pixels_ = divide_up<std::int64_t>(pixels, 2);
    }
  }
  // Whole rows are quicker to read and to copy.
  const Rect upper{area.x, area.y, area.width, area.height / 2};
  const bool by_rows = upper.height > 0 && 3 * pixels_read(upper).pixels() < 2 * pixels_read(area).pixels();
  const std::array halves{upper, Rect{area.x, upper.bottom(), area.width, area.height - upper.height}};
  for (const Rect& half : by_rows ? halves : halves_of(area)) in_pieces(half, pixels_read, work);
}

void DevicePreparer::prepare(const std::vector<Order>& orders, const std::stop_token& stop) {
  if (orders.empty()) return;
  const Rect& area = orders.front().second.area();
  Lights lights;
  std::vector<DeviceSamples::Part> parts;
  for (const auto& [frame, target] : orders) {
    for (const Preparation* witness : frame->witnesses) lights[witness] = {};
    const Rect stored = frame->stored_for(area);
    for (const auto& samples : {frame->frame->dark, frame->frame->flat, frame->frame->samples}) {
      if (samples) parts.emplace_back(samples.get(), stored);
    }
  }
  const Planes all_lights = lights_room_.over(queue_, area, static_cast<int>(lights.size()));
  samples_.send_ahead(parts, stop);
  const auto fill = [&](const Preparation& frame, const Planes& target, const Lights* seen) {
    in_pieces(
        area, [&](const Rect& piece) { return frame.developed_for(piece); },
        [&](const Rect& piece) { sample(frame, target.cropped(piece), seen, stop); });
  };
  int next = 0;
  for (auto& [witness, light] : lights) fill(*witness, {light = all_lights[next++], 0, 1}, nullptr);
  for (const auto& [frame, target] : orders) fill(*frame, target, &lights);
}

}  // namespace cairn::gpu
