#include "core/calibrate/stored_order.hpp"

#include "core/io/pixels.hpp"

namespace cairn {

int orientation_of(const Metadata& metadata) {
  if (metadata.fits) return metadata.fits->top_down ? 1 : 4;
  return metadata.turned_by;
}

bool store_rows_alike(const FileInfo& light, const FileInfo& master) {
  if (light.metadata.fits || master.metadata.fits) return light.metadata.fits && master.metadata.fits;
  return light.format == master.format && master.metadata.history.empty();
}

Image reoriented(Image image, int from, int to, const std::stop_token& stop) {
  if (from == to) return image;
  // The quarter turns undo each other, and every other orientation undoes itself.
  const int back = from == 6 ? 8 : from == 8 ? 6 : from;
  return io::upright(io::upright(std::move(image), back, stop), to, stop);
}

Shape reoriented(const Shape& shape, int from, int to) {
  return io::upright_shape(io::upright_shape(shape, from), to);
}

}  // namespace cairn
