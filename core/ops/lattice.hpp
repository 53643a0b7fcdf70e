#pragma once

#include <memory>
#include <vector>

#include "core/ops/pixel_maths.hpp"

// Values at evenly spaced nodes over an image, with bilinear interpolation between them, written once for
// both back ends. Recipes store nodes, so their meaning must not change.

namespace cairn {

/// Beyond its outermost nodes, their values go on.
struct Lattice {
  /// A pixel lies `rest` pixels beyond the first node, on the way to the second.
  struct Span {
    int first;
    int second;
    int rest;
  };

  /// The first node's pixel.
  int x = 0;
  int y = 0;
  int spacing = 1;
  int columns = 1;
  int rows = 1;

  /// Its nodes reach to the far sides of the area, or beyond.
  static Lattice over(const Rect& area, int spacing) {
    return {area.x, area.y, spacing, divide_up(area.width - 1, spacing) + 1,
            divide_up(area.height - 1, spacing) + 1};
  }
  CAIRN_SHARED std::int64_t size() const { return std::int64_t{columns} * rows; }
  CAIRN_SHARED std::int64_t index(int column, int row) const { return std::int64_t{row} * columns + column; }
  CAIRN_SHARED Span across(int pixel) const { return span(pixel - x, columns); }
  CAIRN_SHARED Span down(int pixel) const { return span(pixel - y, rows); }
  /// The columns and rows of the nodes that bear on these pixels.
  Rect nodes_under(const Rect& area) const {
    const int left = across(area.x).first;
    const int top = down(area.y).first;
    return {left, top, across(area.right() - 1).second + 1 - left, down(area.bottom() - 1).second + 1 - top};
  }
  bool operator==(const Lattice& other) const {
    return x == other.x && y == other.y && spacing == other.spacing && columns == other.columns &&
           rows == other.rows;
  }

 private:
  CAIRN_SHARED Span span(int offset, int nodes) const {
    const int first = larger(offset, 0) / spacing;
    if (offset < 0 || first >= nodes - 1) return {smaller(first, nodes - 1), smaller(first, nodes - 1), 0};
    return {first, first + 1, offset - first * spacing};
  }
};

/// In pixels.
struct Shift {
  float x = 0;
  float y = 0;
};

/// In sixteenths of a pixel.
struct MeshNode {
  static constexpr float kStep = 1.0F / 16;

  std::int16_t x = 0;
  std::int16_t y = 0;

  bool operator==(const MeshNode& other) const { return x == other.x && y == other.y; }
};

/// No nodes means none.
template <class Node>
struct NodesView {
  Lattice lattice = {};
  const Node* nodes = nullptr;

  CAIRN_SHARED explicit operator bool() const { return nodes != nullptr; }
  CAIRN_SHARED Node at(int column, int row) const { return nodes[lattice.index(column, row)]; }
};

/// Shifts that are added to where a result's pixels lie in a frame.
struct MeshView : NodesView<MeshNode> {
  CAIRN_SHARED Shift in_column(int column, const Lattice::Span& rows) const {
    const MeshNode above = at(column, rows.first);
    const MeshNode below = at(column, rows.second);
    const auto blend = [&](int upper, int lower) {
      return static_cast<float>(upper * (lattice.spacing - rows.rest) + lower * rows.rest);
    };
    return {blend(above.x, below.x), blend(above.y, below.y)};
  }
  CAIRN_SHARED Shift between(const Shift& left, const Shift& right, int rest) const {
    const float scale = MeshNode::kStep / static_cast<float>(lattice.spacing * lattice.spacing);
    const auto near = static_cast<float>(lattice.spacing - rest);
    const auto far = static_cast<float>(rest);
    return {(left.x * near + right.x * far) * scale, (left.y * near + right.y * far) * scale};
  }
  CAIRN_SHARED Shift shift_at(int x, int y) const {
    const Lattice::Span columns = lattice.across(x);
    const Lattice::Span rows = lattice.down(y);
    return between(in_column(columns.first, rows), in_column(columns.second, rows), columns.rest);
  }
};

/// Says which pixels take part: those where the nodes come to kOpen or more.
struct StencilView : NodesView<std::uint8_t> {
  static constexpr int kOpen = 128;

  CAIRN_SHARED int in_column(int column, const Lattice::Span& rows) const {
    return (at(column, rows.first) - kOpen) * (lattice.spacing - rows.rest) +
           (at(column, rows.second) - kOpen) * rows.rest;
  }
  CAIRN_SHARED bool open_between(int left, int right, int rest) const {
    return left * (lattice.spacing - rest) + right * rest >= 0;
  }
  CAIRN_SHARED bool is_open(int x, int y) const {
    const Lattice::Span columns = lattice.across(x);
    const Lattice::Span rows = lattice.down(y);
    return open_between(in_column(columns.first, rows), in_column(columns.second, rows), columns.rest);
  }
};

/// Its products stay well within an int.
inline constexpr int kWidestSpacing = 1024;

template <class Node, class View>
struct Nodes {
  Lattice lattice;
  /// Row by row.
  std::vector<Node> nodes = std::vector<Node>(lattice.size());

  View view() const { return {{lattice, nodes.data()}}; }
  /// Gives the same within `area`.
  Nodes under(const Rect& area) const {
    const Rect kept = lattice.nodes_under(area);
    Nodes part{{lattice.x + kept.x * lattice.spacing, lattice.y + kept.y * lattice.spacing, lattice.spacing,
                kept.width, kept.height},
               {}};
    part.nodes.reserve(kept.pixels());
    for (int row = kept.y; row < kept.bottom(); ++row) {
      const auto first = nodes.begin() + lattice.index(kept.x, row);
      part.nodes.insert(part.nodes.end(), first, first + kept.width);
    }
    return part;
  }
  bool operator==(const Nodes& other) const { return lattice == other.lattice && nodes == other.nodes; }
};

using Mesh = Nodes<MeshNode, MeshView>;
using Stencil = Nodes<std::uint8_t, StencilView>;

/// A value that many hold and none changes. It compares by that value, and may be absent.
template <class Value>
class Shared {
 public:
  Shared() = default;
  explicit Shared(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}

  explicit operator bool() const { return value_ != nullptr; }
  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_.get(); }
  bool operator==(const Shared& other) const {
    return value_ == other.value_ || (value_ && other.value_ && *value_ == *other.value_);
  }

 private:
  std::shared_ptr<const Value> value_;
};

/// What a frame's way into a stack has beyond its transform.
struct Bending {
  Shared<Mesh> mesh = {};
  /// Over the frame's own pixels: those that may be used.
  Shared<Stencil> usable = {};

  bool operator==(const Bending& other) const { return mesh == other.mesh && usable == other.usable; }
};

}  // namespace cairn
