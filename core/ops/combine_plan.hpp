#pragma once

#include <span>

#include "core/ops/combine_tile.hpp"
#include "core/ops/combiner.hpp"

// What both back ends' combiners share: cutting the work into tiles, a tile's memory, and its way back.

namespace cairn {

/// Planes start on a multiple of this many pixels, and have room up to the next.
inline constexpr std::int64_t kTileUnit = 64;

/// Whether there are weights, and the method takes them.
bool is_weighted(const Combination& combination);
/// How far beyond a tile's own pixels the combination looks.
int margin_of(const Combination& combination);

/// Tiles that cover `part`, each of about `pixels` with its margin, at most `widest` wide. They are whole
/// rows where that fits.
std::vector<Rect> cut_into_tiles(const Rect& part, std::int64_t pixels, int margin, int widest, bool upward);

/// The arrays that the stages need for tiles of one size, as places in a block of memory.
class TileLayout {
 public:
  /// `marks` is false where judging gives the result at once.
  TileLayout(const Shape& frames, const Combination& combination, const Combined& into, std::int64_t pixels,
             bool marks);

  std::int64_t pitch() const { return pitch_; }
  std::int64_t bytes() const { return bytes_; }

  /// A tile over `read` that answers for `own`, without its samples, weights and floors.
  CombineTile tile(std::byte* block, const Rect& read, const Rect& own) const;
  /// Where the channels' bits are joined; null if they are not.
  std::uint32_t* joined(std::byte* block) const { return place<std::uint32_t>(block, joined_); }
  /// The steps that grow the tile's bits, or the joined ones. The last one's target has them.
  std::vector<GrowStep> grow_steps(std::byte* block) const;

 private:
  static constexpr std::int64_t kUnused = -1;

  template <class T>
  static T* place(std::byte* block, std::int64_t offset) {
    return offset == kUnused ? nullptr : reinterpret_cast<T*>(block + offset);
  }

  CombineTile blank_;
  int grow_;
  std::int64_t pitch_;
  std::int64_t bytes_ = 0;
  std::int64_t result_ = kUnused;
  std::int64_t absent_ = kUnused;
  std::int64_t shares_ = kUnused;
  std::int64_t lowest_ = kUnused;
  std::int64_t highest_ = kUnused;
  std::int64_t rejected_ = kUnused;
  std::int64_t present_ = kUnused;
  std::int64_t joined_ = kUnused;
  std::array<std::int64_t, 2> grown_{kUnused, kUnused};
};

/// Throws std::logic_error if these do not suit each other.
void check_combination(const FrameSet& frames, const Combination& combination, const Rect& part,
                       const Combined& into);

/// The same memory as one of a result's channels, in the coordinates of the frames.
Plane result_plane(const Image& result, int channel, const Rect& area);

/// Makes the result, which has alpha and covers `area`, transparent where the 8-bit `absent` is set.
void hide_absent(const Plane& absent, const Rect& area, Image& result);

}  // namespace cairn
