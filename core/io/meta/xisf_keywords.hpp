#pragma once

#include <pugixml.hpp>

#include "core/io/meta/fits_cards.hpp"

// XISF holds a FITS header as elements of its image.
namespace cairn::io {

/// Its keywords, and cards for what only its properties and attributes say. The rows count from the top.
FitsCards cards_of_xisf_image(const pugi::xml_node& image);

void add_xisf_keywords(const FitsCards& cards, pugi::xml_node& image);

}  // namespace cairn::io
