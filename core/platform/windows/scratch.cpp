#include "core/platform/scratch.hpp"

#include <limits>

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

std::filesystem::path scratch_folder() {
  std::filesystem::path named = path_in_environment(L"TMPDIR");
  if (!named.empty()) return named;
  return text_from([](wchar_t* text, DWORD size) { return GetTempPathW(size, text); });
}

File open_scratch_file() {
  std::filesystem::path name;
  return create_unique(scratch_folder(), ".scratch", FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE, name);
}

void claim_space(const File& file, std::int64_t size) {
  if (size <= file.status().size) return;
  // Unlike on Linux, a file that is made longer takes its space at once.
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = size;
  if (SetFileInformationByHandle(handle_of(file), FileEndOfFileInfo, &end, sizeof end) == 0)
    throw_last_error();
}

std::int64_t open_file_limit() {
  return std::numeric_limits<int>::max();
}

}  // namespace cairn::platform
