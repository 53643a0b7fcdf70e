#pragma once

#include <random>

#include "tests/ui/window_rig.hpp"

namespace cairn::test {

/// Does what a user could do to a window, at random, mostly without waiting for the outcome.
class WindowMonkey {
 public:
  /// Writes small frames into the rig's folder: good ones, and one of each kind that needs care.
  WindowMonkey(WindowRig& rig, unsigned seed);

  void act();
  /// The last few actions, for a failure's message.
  std::string trail() const { return trail_.join(", ").toStdString(); }

 private:
  struct Deed {
    const char* name;
    int weight;
    std::function<void()> run;
  };

  void write_files();
  void add_list_deeds();
  void add_setting_deeds();
  void add_finish_deeds();
  void add_view_deeds();
  void add_other_deeds();
  /// A deed that triggers one of these actions, if it is enabled.
  std::function<void()> any_action(const std::vector<const char*>& names);
  std::function<void()> any_item(const char* choice);
  std::function<void()> on_any_row(const std::function<void(int)>& run);
  /// A deed that takes a tool, if it is on offer, and drags it over the picture.
  std::function<void()> dragging(const char* tool);
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  WindowRig& rig_;
  std::mt19937 random_;
  ui::Paths files_;
  std::vector<Deed> deeds_;
  QStringList trail_;
};

}  // namespace cairn::test
