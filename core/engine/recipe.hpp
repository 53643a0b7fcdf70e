#pragma once

// Programs written for 0.1 include this path.
#include "core/recipe/recipe.hpp"
