#include "core/platform/processor.hpp"

#include <cctype>
#include <filesystem>
#include <fstream>

namespace cairn::platform {

std::string processor_name() {
  std::ifstream lines("/proc/cpuinfo");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos && line.substr(colon + 2) != "unknown") {
      return line.substr(colon + 2);
    }
  }
  return "CPU";
}

std::string nvidia_driver_version() {
  std::ifstream words("/proc/driver/nvidia/version");
  for (std::string word; words >> word;) {
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 && word.find('.') != std::string::npos)
      return word;
  }
  return {};
}

bool has_nvidia_card() {
  std::error_code absent;
  for (const auto& device : std::filesystem::directory_iterator("/sys/bus/pci/devices", absent)) {
    std::string vendor;
    std::ifstream(device.path() / "vendor") >> vendor;
    if (vendor == "0x10de") return true;
  }
  return false;
}

const char* nvidia_restart_advice() {
  return "After a suspend, run: sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm. After an update of the "
         "driver, restart the computer.";
}

}  // namespace cairn::platform
