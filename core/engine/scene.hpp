#pragma once

// Programs written for 0.1 include this path.
#include "core/engine/job.hpp"
#include "core/scene/scene.hpp"
