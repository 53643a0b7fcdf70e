#pragma once

namespace cairn::platform {

/// Lowers the calling thread's priority, and so that of the threads that it starts, so that a thread which
/// answers the user gets a core at once while all are busy. It does nothing where that is not allowed.
void give_way_to_other_threads();

}  // namespace cairn::platform
