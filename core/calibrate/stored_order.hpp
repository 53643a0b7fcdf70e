#pragma once

#include "core/io/reader.hpp"

// Readers turn frames upright, but a sensor's pattern stays with the rows as they were stored.

namespace cairn {

/// The EXIF orientation that took the stored rows to those in memory. Bottom-up FITS rows count as 4.
int orientation_of(const Metadata& metadata);

/// Whether both files store the sensor's rows alike: they are FITS, or a camera's files of one format.
/// Others, such as a master that was saved upright, are matched as they are shown.
bool store_rows_alike(const FileInfo& light, const FileInfo& master);

/// What reading would have given with another orientation. The metadata stays.
Image reoriented(Image image, int from, int to, const std::stop_token& stop);
Shape reoriented(const Shape& shape, int from, int to);

}  // namespace cairn
