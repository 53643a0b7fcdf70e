#pragma once

#include "parallel_for.h"

namespace tbb {

template <class Items, class Body>
void parallel_for_each(Items& items, const Body& body) {
  parallel_for(std::size_t{0}, std::size(items),
               [&](std::size_t i) { body(*std::next(std::begin(items), i)); });
}

}  // namespace tbb
