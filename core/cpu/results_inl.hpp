// Included once for each instruction set, within its namespace, so that its loops are compiled for it.

/// The quotients of a run of pixels, kept apart so that loops over them vectorise.
template <int kPixels>
struct Quotients {
  HWY_ALIGN double totals[kPixels];
  HWY_ALIGN double divisors[kPixels];
  HWY_ALIGN std::uint32_t counts[kPixels];

  template <class Out>
  void round_to(Out* HWY_RESTRICT result, int count, Rescale rescale, std::uint32_t& all_clipped) const {
    std::uint32_t clipped = 0;
    for (int i = 0; i < count; ++i)
      result[i] = result_sample<Out>({totals[i], divisors[i], counts[i]}, rescale, clipped);
    all_clipped += clipped;
  }

  void store(const CombineTile& tile, int channel, std::int64_t first, int count,
             Tally<std::uint32_t>& tally) const {
    const auto result = [&]<class Out>(Out) {
      return reinterpret_cast<Out*>(tile.result) + channel * tile.pitch + first;
    };
    if (tile.result_type == SampleType::u8) {
      round_to(result(std::uint8_t{}), count, tile.rescale, tally.clipped);
    } else if (tile.result_type == SampleType::u16) {
      round_to(result(std::uint16_t{}), count, tile.rescale, tally.clipped);
    } else {
      round_to(result(float{}), count, tile.rescale, tally.clipped);
    }
    if (tile.type != SampleType::f32) return;
    const auto frames = static_cast<std::uint32_t>(tile.frames);
    std::uint32_t missing = 0;
    std::uint32_t whole = 0;
    for (int i = 0; i < count; ++i) {
      missing += counts[i] == 0 ? 1 : 0;
      whole += counts[i] == frames ? 1 : 0;
    }
    tally.missing += missing;
    if (!tile.rejects()) tally.partial += count - missing - whole;
    for (int i = 0; missing > 0 && tile.absent != nullptr && i < count; ++i)
      tile.absent[first + i] |= counts[i] == 0 ? 1 : 0;
  }
};
