#pragma once

#include "core/catalog/header.hpp"

namespace cairn {

/// Calibration files, by what they are used as.
using Library = std::map<Role, Headers>;

/// Sorts files of one role into those that may be stacked into one master: of one camera and setting, and of
/// one exposure and temperature for darks, or one filter and night for flats. A master stands by itself.
/// Files keep their order, and unreadable ones are left out.
std::vector<Headers> master_kinds(const Headers& files, Role role);

/// "20 files (300 s, gain 100, -10 °C)" or "flat.fits (Ha, 2024-10-03)".
std::string describe_kind(const Headers& kind, Role role);

/// Whether two exposures count as the same.
bool same_exposure(double one, double other);

/// Cuts files into runs wherever a value, in rising order, takes a step that is `apart` from the run's first
/// and last values. Those without the value make one more run. Within a run, files keep their order.
std::vector<Headers> cut_at_gaps(const Headers& files,
                                 const std::function<std::optional<double>(const FileHeader&)>& value,
                                 const std::function<bool(double first, double last, double next)>& apart);
/// So, by the time at which they were taken.
std::vector<Headers> cut_into_nights(const Headers& files);

}  // namespace cairn
