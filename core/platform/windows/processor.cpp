#include "core/platform/processor.hpp"

#include <array>
#include <cwchar>

#include "core/platform/windows/win32.hpp"

namespace cairn::platform {

std::string processor_name() {
  std::array<char, 128> text{};
  DWORD size = text.size();
  if (RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                   "ProcessorNameString", RRF_RT_REG_SZ, nullptr, text.data(), &size) != ERROR_SUCCESS)
    return "CPU";
  const std::string name = text.data();
  return name.substr(0, name.find_last_not_of(' ') + 1);
}

std::string nvidia_driver_version() {
  return {};
}

bool has_nvidia_card() {
  DISPLAY_DEVICEW card{};
  card.cb = sizeof card;
  for (DWORD index = 0; EnumDisplayDevicesW(nullptr, index, &card, 0) != 0; ++index) {
    if (std::wcsstr(card.DeviceID, L"VEN_10DE") != nullptr) return true;
  }
  return false;
}

const char* nvidia_restart_advice() {
  return "Restart the computer. If that does not help, install the driver again.";
}

}  // namespace cairn::platform
