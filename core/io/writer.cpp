#include "core/io/writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/io/carry_over.hpp"
#include "core/io/formats/formats.hpp"
#include "core/io/meta/exif.hpp"
#include "core/io/meta/fits_cards.hpp"
#include "core/io/meta/icc.hpp"
#include "core/io/meta/iptc.hpp"
#include "core/io/meta/notes.hpp"

namespace cairn {
namespace {

const io::Format& format_for(const std::filesystem::path& path) {
  if (const auto id = output_format(path)) return io::format_of(*id);
  throw FileError(path, "the name does not end in a format that Cairn writes",
                  "End it in " + describe_written_extensions() + ".");
}

void check_fits_in_format(const std::filesystem::path& path, const Shape& shape, const Axes& axes) {
  const io::Format& format = format_for(path);
  const FormatTraits& traits = format.writing->traits;
  const auto refuse = [&](const std::string& what) {
    throw FileError(path, fmt::format("{} cannot hold {}", format.name, what),
                    "Save as " + describe_roomy_formats() + ".");
  };
  if (shape.pixels() < 1 || axes.frames() < 1) throw FileError(path, "there are no pixels to save");
  if (shape.type > traits.deepest) refuse(describe(shape.type) + " samples");
  if (std::max(shape.width, shape.height) > traits.longest_side) {
    refuse(fmt::format("more than {} pixels a side", traits.longest_side));
  }
  if (!traits.holds_stacks) {
    if (axes.frames() > 1) refuse(fmt::format("{} frames", axes.frames()));
    if (shape.channels != 1 && shape.channels != 3) refuse(fmt::format("{} channels", shape.channels));
  }
  if (const auto most = traits.most_gigapixels; most && shape.pixels() > *most * std::int64_t{1'000'000'000})
    refuse(most == 1 ? "more than a gigapixel" : fmt::format("more than {} gigapixels", *most));
}

Metadata metadata_to_save(const Image& image) {
  Metadata metadata = image.metadata;
  fit_metadata(metadata, image.shape());
  const double scale = image.type() == SampleType::f32 ? metadata.full_scale.value_or(metadata.channel_scale)
                                                       : opaque_value(image.type());
  for (int channel = 0; channel < std::ssize(metadata.channels); ++channel) {
    // Nothing tells what a float file's range has become in whole numbers.
    const bool known = metadata.channel_scale > 0 || image.type() == SampleType::f32;
    metadata.channels[channel].range = known ? range_in(metadata, channel, scale) : std::nullopt;
  }
  if (metadata.linear && !metadata.separate_channels && image.type() != SampleType::u8 &&
      (image.channels() == 1 || image.channels() == 3)) {
    metadata.icc_profile = io::linear_profile(image.channels());
  }
  return metadata;
}

void drop_location(Metadata& metadata) {
  io::Exif exif(metadata);
  exif.gps.clear();
  exif.store_in(metadata);
  metadata.xmp_description = io::description_in_xmp(metadata.xmp_description, false);
  metadata.iptc = io::iptc_without_location(metadata.iptc);
  if (!metadata.fits) return;
  io::FitsCards cards(std::move(metadata.fits->cards));
  cards.remove("SITE* OBSGEO* LAT-OBS LONG-OBS ALT-OBS LATITUDE LONGITUD");
  metadata.fits->cards = cards.all();
}

}  // namespace

void check_can_save(const std::filesystem::path& path, const Shape& shape, const Axes& axes,
                    const SaveOptions& options) {
  check_fits_in_format(path, shape, axes);
  io::OutputFile::check_destination(path, options.overwrite);
}

void save_frames(const std::filesystem::path& path, const Axes& axes, const FrameSource& frames,
                 const SaveOptions& options, const Warn& warn, const std::stop_token& stop) {
  const io::Format& format = format_for(path);
  io::OutputFile::check_destination(path, options.overwrite);
  std::shared_ptr<const Image> first = frames(0);
  const Shape shape = first->shape();
  check_fits_in_format(path, shape, axes);

  const auto checked_frames = [&](std::int64_t index) {
    throw_if_cancelled(stop);
    auto frame = index == 0 ? std::exchange(first, nullptr) : frames(index);
    if (frame->shape() != shape) {
      throw FileError(path,
                      fmt::format("frame {} is {}, but the first is {}", index + 1, describe(frame->shape()),
                                  describe(shape)),
                      "Save them as separate files.");
    }
    return frame;
  };
  const auto named_warn = [&](const std::string& text) {
    if (warn) warn(path.string() + ": " + text);
  };
  Metadata metadata = metadata_to_save(*first);
  // A picture's notes outlast a crop in another program.
  if (!format_for(path).writing->traits.for_measurements) metadata.covered.reset();
  if (!options.location) drop_location(metadata);
  if (options.recipe) metadata.recipe = options.recipe();
  io::OutputFile file(path, options.overwrite, stop);
  format.writing->write(
      file, {shape, axes, std::move(metadata), checked_frames, options.jpeg_quality, named_warn, stop});
  file.commit();
}

void save_image(const std::filesystem::path& path, const Image& image, const SaveOptions& options,
                const Warn& warn, const std::stop_token& stop) {
  const auto borrow = [&](std::int64_t) { return std::shared_ptr<const Image>(&image, [](const Image*) {}); };
  save_frames(path, {}, borrow, options, warn, stop);
}

void save_text(const std::filesystem::path& path, std::string_view text) {
  io::OutputFile file(path, true);
  file.append(text);
  file.commit();
}

}  // namespace cairn
