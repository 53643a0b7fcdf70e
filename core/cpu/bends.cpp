#include "core/cpu/bends.hpp"

#include <algorithm>

namespace cairn::cpu {
namespace {

/// Calls visit(first pixel, count, span) for the runs of a row that lie between the same two nodes.
template <class Visit>
void for_each_span(const Lattice& lattice, const Rect& area, const Visit& visit) {
  for (int x = area.x; x < area.right();) {
    const Lattice::Span span = lattice.across(x);
    const int count = span.first == span.second ? 1 : std::min(lattice.spacing - span.rest, area.right() - x);
    visit(x, count, span);
    x += count;
  }
}

bool is_all(const StencilView& stencil, const Rect& area, bool open) {
  const Rect nodes = stencil.lattice.nodes_under(area);
  for (int row = nodes.y; row < nodes.bottom(); ++row) {
    const std::uint8_t* const first = stencil.nodes + stencil.lattice.index(nodes.x, row);
    if (std::any_of(first, first + nodes.width,
                    [=](int node) { return (node >= StencilView::kOpen) != open; }))
      return false;
  }
  return true;
}

}  // namespace

void spread_mesh(const MeshView& mesh, const Planes& shifts) {
  const Rect& area = shifts.area();
  for (int y = area.y; y < area.bottom(); ++y) {
    const Lattice::Span rows = mesh.lattice.down(y);
    for_each_span(mesh.lattice, area, [&](int x, int count, const Lattice::Span& columns) {
      const Shift left = mesh.in_column(columns.first, rows);
      const Shift right = mesh.in_column(columns.second, rows);
      float* const across = shifts.at(x, y, 0);
      float* const down = shifts.at(x, y, 1);
      for (int i = 0; i < count; ++i) {
        const Shift shift = mesh.between(left, right, columns.rest + i);
        across[i] = shift.x;
        down[i] = shift.y;
      }
    });
  }
}

bool is_open(const StencilView& stencil, const Rect& area) {
  return is_all(stencil, area, true);
}

bool is_shut(const StencilView& stencil, const Rect& area) {
  return is_all(stencil, area, false);
}

void apply_stencil(const StencilView& stencil, const Planes& target) {
  const Rect& area = target.area();
  if (is_all(stencil, area, true)) return;
  for (int y = area.y; y < area.bottom(); ++y) {
    const Lattice::Span rows = stencil.lattice.down(y);
    for_each_span(stencil.lattice, area, [&](int x, int count, const Lattice::Span& columns) {
      const int left = stencil.in_column(columns.first, rows);
      const int right = stencil.in_column(columns.second, rows);
      for (int channel = 0; (left < 0 || right < 0) && channel < target.channels; ++channel) {
        float* const samples = target.at(x, y, channel);
        if (left < 0 && right < 0) {
          std::fill_n(samples, count, missing_float());
          continue;
        }
        for (int i = 0; i < count; ++i)
          samples[i] = stencil.open_between(left, right, columns.rest + i) ? samples[i] : missing_float();
      }
    });
  }
}

}  // namespace cairn::cpu
