#include "core/cpu/tile_preparer.hpp"

#include <algorithm>

#include "core/cpu/bends.hpp"
#include "core/cpu/develop_hwy.hpp"
#include "core/cpu/even_noise.hpp"
#include "core/cpu/warp_hwy.hpp"
#include "core/ops/host_planes.hpp"

namespace cairn::cpu {
namespace {

/// A cell that reads more samples than this shrinks the frame, and would use few of those that it developed.
constexpr std::int64_t kMostTaps = 16 * kCellWidth * kCellHeight;
/// Of the stored samples that are read from a file at once.
constexpr std::int64_t kMostWindowPixels = 1 << 20;
/// Pieces of this size stay in the cache from one step to the next.
constexpr int kPieceWidth = 4 * kCellWidth;

/// The frame's outermost samples continue beyond it.
void extend_edges(const Planes& planes, const Rect& inside) {
  const Rect& wide = planes.area();
  for (int channel = 0; !(wide == inside) && channel < planes.channels; ++channel) {
    for (int y = inside.y; y < inside.bottom(); ++y) {
      float* const middle = planes.at(inside.x, y, channel);
      std::fill(planes.at(wide.x, y, channel), middle, middle[0]);
      std::fill_n(middle + inside.width, wide.right() - inside.right(), middle[inside.width - 1]);
    }
    for (int y = wide.y; y < wide.bottom(); ++y) {
      if (inside.has_row(y)) continue;
      std::copy_n(planes.at(wide.x, std::clamp(y, inside.y, inside.bottom() - 1), channel), wide.width,
                  planes.at(wide.x, y, channel));
    }
  }
}

void level(const Preparation& frame, const Planes& target) {
  const Rect& area = target.area();
  const FieldGrid grid = FieldGrid::over(frame.frame->layout().upright());
  const int first_span = grid.across.span_at(area.x);
  const int last_span = grid.across.span_at(area.right() - 1);
  for (int y = area.y; y < area.bottom(); ++y) {
    const FieldAxis::Basis row = grid.down.at(static_cast<float>(y));
    for (int span = first_span; span <= last_span; ++span) {
      const int first = span == first_span ? area.x : grid.across.start_of(span);
      const int end = span == last_span ? area.right() : grid.across.start_of(span + 1);
      for (int channel = 0; channel < target.channels; ++channel) {
        const bool has_field = !frame.field.empty();
        const FieldCubic cubic =
            has_field ? grid.cubic(&frame.field[std::size_t{1} * channel * grid.nodes()], row, span)
                      : FieldCubic();
        level_row(frame.adjustments[channel], has_field ? &cubic : nullptr, first, end - first,
                  target.at(first, y, channel));
      }
    }
  }
}

WarpPosition place_of(const WarpPlan& warp, const WarpCell& cell, int x, int y) {
  const Shared<Mesh>& mesh = warp.bending().mesh;
  return cell.locate(x % kCellWidth, y % kCellHeight, mesh ? mesh->view().shift_at(x, y) : Shift());
}

void hide_unusable(const WarpPlan& warp, const WarpCell& cell, const Planes& target) {
  const StencilView usable = warp.bending().usable->view();
  const Rect& area = target.area();
  for (int y = area.y; y < area.bottom(); ++y) {
    for (int x = area.x; x < area.right(); ++x) {
      const WarpPosition at = place_of(warp, cell, x, y);
      if (usable.is_open(at.nearest_x(), at.nearest_y())) continue;
      for (int channel = 0; channel < target.channels; ++channel) *target.at(x, y, channel) = missing_float();
    }
  }
}

void make_missing(const Planes& target) {
  const Rect& area = target.area();
  for (int channel = 0; channel < target.channels; ++channel) {
    for (int y = area.y; y < area.bottom(); ++y)
      std::fill_n(target.at(area.x, y, channel), area.width, missing_float());
  }
}

float light_at(const Planes& planes, int x, int y) {
  float sum = 0;
  for (int channel = 0; channel < planes.channels; ++channel) sum += *planes.at(x, y, channel);
  return sum;
}

/// Holds all samples from `ceiling` up.
Rect burnt_part(const Planes& planes, float ceiling) {
  const Rect& area = planes.area();
  Rect burnt;
  for (int channel = 0; channel < planes.channels; ++channel) {
    if (!reaches(planes.at(area.x, area.y, channel), static_cast<int>(area.pixels()), ceiling)) continue;
    for (int y = area.y; y < area.bottom(); ++y) {
      if (!reaches(planes.at(area.x, y, channel), area.width, ceiling)) continue;
      for (int x = area.x; x < area.right(); ++x) {
        if (*planes.at(x, y, channel) >= ceiling) burnt = joined(burnt, {x, y, 1, 1});
      }
    }
  }
  return burnt;
}

}  // namespace

/// `developed` has no padding. Without a cell, the frame lies as the result does.
void TilePreparer::note_burns(const Preparation& frame, const Planes& developed, const WarpCell* cell,
                              const Rect& area) {
  const Rect burnt = burnt_part(developed, frame.ceiling);
  if (burnt.empty()) return;
  const Rect whole = frame.frame->layout().upright();
  const Rect near = burnt.grown(1).clipped(whole);
  for (int y = area.y; y < area.bottom(); ++y) {
    for (int x = area.x; x < area.right(); ++x) {
      const WarpPosition at = cell != nullptr ? place_of(*frame.warp, *cell, x, y) : WarpPosition{x, y, 0, 0};
      if (!near.contains({at.nearest_x(), at.nearest_y(), 1, 1})) continue;
      const Burn burn = burn_at(developed, whole, at.nearest_x(), at.nearest_y(), frame.ceiling);
      if (burn != Burn::none) burnt_.push_back({x, y, burn});
    }
  }
}

void TilePreparer::warp_part(const Preparation& frame, const WarpCell& cell, const Planes& target,
                             bool notes_burns) {
  const Rect taps = frame.warp->taps(cell, target.area());
  const auto& [mesh, usable] = frame.warp->bending();
  if ((frame.part && is_shut(frame.part->view(), target.area())) ||
      (usable && !taps.empty() && is_shut(usable->view(), taps)))
    return make_missing(target);
  // A torn mesh may spread even one pixel's bounds so far.
  if (taps.pixels() > kMostTaps && target.area().pixels() > 1) {
    for (const Rect& half : halves_of(target.area()))
      warp_part(frame, cell, target.cropped(half), notes_burns);
    return;
  }
  const Rect whole = frame.frame->layout().upright();
  const Planes developed = taps_.over(taps, target.channels);
  if (!taps.empty()) {
    developer_.develop(*frame.frame, developed.cropped(taps.clipped(whole)));
    extend_edges(developed, taps.clipped(whole));
    if (notes_burns) note_burns(frame, developed, &cell, target.area());
  }
  const Planes bends = mesh ? bends_.over(target.area(), 2) : Planes();
  if (mesh) spread_mesh(mesh->view(), bends);
  warp_cell({cell, developed, whole, frame.frame->possible_samples(), frame.nearest, bends}, target);
  if (usable && !taps.empty() && !is_open(usable->view(), taps)) hide_unusable(*frame.warp, cell, target);
}

void TilePreparer::sample(const Preparation& frame, const Planes& target, bool notes_burns) {
  const Rect& area = target.area();
  if (!frame.warp && !notes_burns) return developer_.develop(*frame.frame, target);
  if (!frame.warp) {
    const Planes developed = developer_.develop(*frame.frame, frame.developed_for(area));
    note_burns(frame, developed, nullptr, area);
    return narrow(developed, target);
  }
  const Rect cells = WarpPlan::cells_under(area);
  for (int row = cells.y; row < cells.bottom(); ++row) {
    for (int column = cells.x; column < cells.right(); ++column) {
      warp_part(frame, frame.warp->cell(column, row),
                target.cropped(WarpPlan::pixels_of(column, row).clipped(area)), notes_burns);
    }
  }
}

void TilePreparer::give_way(const Preparation& frame, const Planes& target) {
  std::erase_if(burnt_, [&](const BurntPixel& one) { return !target.area().contains({one.x, one.y, 1, 1}); });
  if (!for_witnesses_ && !burnt_.empty()) for_witnesses_ = std::make_unique<TilePreparer>(shared_);
  for (const Preparation* witness : frame.witnesses) {
    if (burnt_.empty()) return;
    Rect around;
    for (const BurntPixel& one : burnt_) around = joined(around, {one.x, one.y, 1, 1});
    const Planes seen = uneven_.over(around, target.channels);
    for_witnesses_->prepare(*witness, seen, false);
    std::erase_if(burnt_, [&](const BurntPixel& one) {
      if (!gives_way(one.burn, light_at(target, one.x, one.y), light_at(seen, one.x, one.y))) return false;
      for (int channel = 0; channel < target.channels; ++channel)
        *target.at(one.x, one.y, channel) = missing_float();
      return true;
    });
  }
}

void TilePreparer::prepare_piece(const Preparation& frame, const Planes& target, bool gives_way) {
  const bool notes_burns = gives_way && !frame.witnesses.empty();
  burnt_.clear();
  if (frame.evens_noise) {
    const Rect whole = frame.frame->layout().upright();
    const Planes uneven = uneven_.over(target.area().grown(kEveningReach).clipped(whole), target.channels);
    sample(frame, uneven, notes_burns);
    even_out_noise(uneven, frame.warp->to_frame(), whole, target);
  } else {
    sample(frame, target, notes_burns);
  }
  if (!frame.adjustments.empty()) level(frame, target);
  give_way(frame, target);
  if (frame.part) apply_stencil(frame.part->view(), target);
}

void TilePreparer::prepare(const Preparation& frame, const Planes& target, bool gives_way) {
  const Rect& area = target.area();
  if (const Rect stored = frame.stored_for(area); !stored.empty()) {
    // A turned frame's rows cross a wide area on a slant, and most of what lies around them is not needed.
    const bool wasteful = stored.pixels() > std::min(kMostWindowPixels, 64 * area.pixels());
    if (wasteful && std::max(area.width, area.height) > kCellWidth) {
      for (const Rect& half : halves_of(area)) prepare(frame, target.cropped(half), gives_way);
      return;
    }
    if (stored.pixels() <= kMostWindowPixels) developer_.fetch(*frame.frame, stored);
  }
  for (int top = area.y / kCellHeight * kCellHeight; top < area.bottom(); top += kCellHeight) {
    for (int left = area.x / kPieceWidth * kPieceWidth; left < area.right(); left += kPieceWidth) {
      const Planes piece = target.cropped(Rect{left, top, kPieceWidth, kCellHeight}.clipped(area));
      if (piece.first.type == SampleType::f32) {
        prepare_piece(frame, piece, gives_way);
      } else {
        const Planes floats = floats_.over(piece.area(), piece.channels);
        prepare_piece(frame, floats, gives_way);
        narrow(floats, piece);
      }
    }
  }
}

}  // namespace cairn::cpu
