#pragma once

#include "core/image/metadata.hpp"
#include "core/io/meta/tags.hpp"

// ImageJ keeps each channel's colour table and range, and each page's label, in two tags of its own.

namespace cairn::io {

/// Adds what the tags of a file with this many pages say to `channels`. Broken parts are passed over.
void read_imagej_channels(const TagReader& reader, double directory, std::vector<ChannelLook>& channels);

/// For a file with a page for each channel of each frame. Ranges are in its own numbers.
TagDirectory imagej_channel_tags(const std::vector<ChannelLook>& channels, std::int64_t frames);

}  // namespace cairn::io
