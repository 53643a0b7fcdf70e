#pragma once

#include "core/engine/job.hpp"
#include "core/groups/composite.hpp"
#include "core/scene/scene.hpp"

namespace cairn {

/// A group, and how to stack it.
struct GroupOrder {
  FrameGroup group;
  Recipe recipe;
  /// Set if its frames are still to be looked at. As for look_at_frames(), it puts a scene in the recipe.
  std::function<void(Recipe&, SceneReading)> decide = {};
  /// Cairn's own steps for the scene go before the recipe's. `steps_given` then keeps those, for a composite.
  bool finishes = false;
  std::optional<std::vector<Edit>> steps_given = {};
};

/// Stacks and saves one group, on its target's reference. It is looked at first if need be, and the order
/// keeps what was decided.
void save_group(GroupOrder& order, const Output& output, const JobContext& context, Report& report);

/// Gives the recipe the target's reference, if it aligns and has none of its own.
void use_shared_reference(const std::optional<FrameKey>& shared, Recipe& recipe);

/// Where a group is saved in the output's folder.
std::filesystem::path result_in(const Output& folder, const std::string& name, const Headers& frames);

/// Saves each group, and each composite, under its name in the output's folder, which is made if need be. A
/// failure does not stop the others, and an Error that names them all comes last. The report is of them all.
void save_groups(std::span<GroupOrder> orders, const Output& output, const JobContext& context,
                 Report& report);

/// Saves only the composite, as the output's file.
void save_composite(std::span<GroupOrder> orders, const Composite& composite, const Output& output,
                    const JobContext& context, Report& report);

}  // namespace cairn
