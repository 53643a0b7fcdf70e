#pragma once

#include "core/engine/live_stack.hpp"
#include "core/engine/preview.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"

namespace cairn::test {

/// What a program keeps from one of the user's actions to the next.
struct UserSession {
  LiveStack live;
  std::unique_ptr<Preview> preview;
  Report report;
};

/// Does one thing, and returns its results as bytes.
using UserAction = std::function<std::string(UserSession&, const JobContext&)>;

template <class T>
std::string as_text(std::span<T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

inline std::string samples_as_text(const Image& image) {
  return as_text(std::span(image.bytes(), image.shape().bytes()));
}

inline bool mentions(const std::string& text, const char* words) {
  return text.find(words) != std::string::npos;
}

inline void demand(bool holds, const std::string& fault) {
  if (!holds) throw std::logic_error(fault);
}

/// Seeded frames in files, and things that a user does with them.
class UserFiles {
 public:
  Recipe frames(int count, const Shape& shape, const char* extension, StackMethod method) {
    Recipe recipe;
    recipe.method = method;
    for (int i = 0; i < count; ++i) {
      recipe.inputs.push_back({inputs_ / (std::to_string(++seed_) + extension)});
      save_image(recipe.inputs.back().path, random_image(shape, seed_));
    }
    return recipe;
  }

  Recipe pages(int count, const Shape& shape, StackMethod method) {
    std::vector<Image> images(count);
    for (Image& image : images) image = random_image(shape, ++seed_);
    Recipe recipe;
    recipe.method = method;
    recipe.inputs.push_back({inputs_ / (std::to_string(seed_) + ".tif")});
    save_pages(recipe.inputs.front().path, {count, 1}, images);
    return recipe;
  }

  /// A lone file with edits is saved by itself. With a method that has a map, that is saved too.
  UserAction saving(const Recipe& recipe) const {
    Output output{outputs_ / "out.tif"};
    output.embed_recipe = false;
    if (rejects(recipe.method)) output.rejection_map = outputs_ / "map.tif";
    if (recipe.method == StackMethod::focus) output.depth_map = outputs_ / "map.tif";
    return [=, this](UserSession& session, const JobContext& context) {
      if (recipe.inputs.size() == 1 && !recipe.edits.empty()) {
        save_each(recipe, output, false, context, session.report);
      } else {
        save_stack(recipe, output, context, session.report);
      }
      std::string bytes;
      for (const std::filesystem::path& path : session.report.saved) {
        bytes += read_file(path);
        std::filesystem::remove(path);
      }
      demand(!bytes.empty() && !has_output(), "the report does not list what was saved");
      return bytes;
    };
  }

  bool has_output() const { return count_entries(outputs_.path()) > 0; }

 private:
  ScratchFolder inputs_;
  ScratchFolder outputs_;
  int seed_ = 0;
};

/// The transforms are given, so that no time goes on finding them.
inline Recipe with_known_movement(Recipe recipe) {
  recipe.align = Alignment::shift;
  recipe.findings = {FrameKey{recipe.inputs.front().path}, Alignment::shift};
  double step = 0;
  for (const Input& input : recipe.inputs) {
    recipe.findings.frames[{input.path}].transform = translation(step, -step / 2);
    step += 1.3;
  }
  return recipe;
}

inline UserAction restacking(const Recipe& recipe) {
  return [=](UserSession& session, const JobContext& context) {
    const LiveResult result = session.live.stack(recipe, context, session.report, {{}, true});
    return samples_as_text(*result.image) + (result.rejected ? samples_as_text(*result.rejected) : "");
  };
}

inline UserAction previewing(const std::shared_ptr<const Image>& image, int radius) {
  return [=](UserSession& session, const JobContext& context) {
    if (!session.preview) session.preview = std::make_unique<Preview>(context.devices, context.device_failed);
    const View view{
        image, {Morph{MorphOp::dilate, Footprint::disc, radius}}, {0, 0, 99, 99}, 2, false, context.device};
    const std::vector<double> values = session.preview->values_at(view, 3, 4);
    const Picture picture = session.preview->exact(view);
    session.report.device = picture.device;
    return as_text(std::span(picture.pixels)) + as_text(std::span(values));
  };
}

}  // namespace cairn::test
