#pragma once

#include <fitsio.h>

#include <mutex>
#include <span>
#include <vector>

#include "core/io/meta/fits_cards.hpp"
#include "core/io/source_file.hpp"

namespace cairn::io {

/// cfitsio on a SourceFile, standing at one of its header and data units. Failures are FileErrors.
class FitsHandle {
 public:
  explicit FitsHandle(const SourceFile& file);

  /// Units count from 1. False if the file has no such unit.
  bool move_to(int unit);
  /// Whether that is why the last move failed.
  bool met_broken_header() const { return met_broken_header_; }

  /// The length of each axis; empty unless the unit is an image with pixels.
  std::vector<std::int64_t> image_axes();
  bool compressed();
  /// For a compressed image, with its own BITPIX and without the cards of the table that holds it.
  FitsCards cards();
  std::int64_t data_start();
  std::int64_t data_end();

  fitsfile* get() const { return fits_.get(); }
  /// Fails unless a call's status is good.
  void check(int status) const;

 private:
  struct Close {
    void operator()(fitsfile* fits) const;
  };

  const SourceFile& file_;
  std::unique_lock<std::mutex> turn_;
  std::unique_ptr<fitsfile, Close> fits_;
  int checked_units_ = 1;
  bool met_broken_header_ = false;
};

}  // namespace cairn::io
