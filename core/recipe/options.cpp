#include "core/recipe/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/io/text.hpp"

namespace cairn {
namespace {

/// Both thresholds as one value: "K" or "LOW,HIGH".
Value thresholds(Rejection& rejection) {
  const Value low = positive(rejection.low, kMaxThreshold);
  const Value high = positive(rejection.high, kMaxThreshold);
  return {
      Value::Form::number, "K|LOW,HIGH", low.allowed + ", or two of them as LOW,HIGH",
      [=] { return low.get() == high.get() ? low.get() : Value::Texts{low.get()[0] + "," + high.get()[0]}; },
      [=](std::string_view text) {
        return low.set(text.substr(0, text.find(','))) && high.set(text.substr(text.find(',') + 1));
      }};
}

/// Its texts are the path and the page. Only a path can be typed.
Value one_frame(std::optional<FrameKey>& frame) {
  return {Value::Form::frame, "FILE", "",
          [&frame] {
            return frame ? Value::Texts{frame->path.string(), std::to_string(frame->page)} : Value::Texts();
          },
          [&frame](std::string_view text) {
            frame = FrameKey{text};
            return true;
          }};
}

Value many_steps(std::vector<Edit>& edits) {
  const auto get = [&edits] {
    Value::Texts texts(edits.size());
    std::ranges::transform(edits, texts.begin(), to_text);
    return texts;
  };
  Edit any;
  return {Value::Form::steps,
          "STEP",
          "",
          get,
          [&edits](std::string_view text) {
            edits.push_back(parse_edit(text));
            return true;
          },
          kind_of(any).choices};
}

Value range_of_frames(std::optional<FrameRange>& range) {
  return {Value::Form::word, "FIRST-LAST", "two numbers from 1 up, the lower first, such as 3-12",
          [&range] {
            return Value::Texts(range ? 1 : 0, range ? fmt::format("{}-{}", range->first, range->last) : "");
          },
          [&range](std::string_view text) {
            FrameRange typed;
            const std::size_t dash = text.find('-');
            if (!whole(typed.first, 1, kMaxFrames).set(text.substr(0, dash)) ||
                !whole(typed.last, typed.first, kMaxFrames).set(text.substr(dash + 1)))
              return false;
            range = typed;
            return true;
          }};
}

/// The source may have colons of its own.
Value many_strokes(std::vector<Stroke>& strokes, bool of_mask) {
  const auto get = [&strokes] {
    Value::Texts texts;
    for (const Stroke& stroke : strokes) {
      std::string& text = texts.emplace_back(fmt::format("{}:{}", stroke.source, stroke.radius));
      for (const Spot& spot : stroke.path)
        text += fmt::format("{}{},{}", &spot == stroke.path.data() ? ':' : ',', spot.x, spot.y);
    }
    return texts;
  };
  const auto set = [&strokes, of_mask](std::string_view text) {
    const std::vector<std::string_view> parts = io::split(text, ':');
    if (parts.size() < 3) return false;
    const std::vector<std::string_view> numbers = io::split(parts.back(), ',');
    Stroke stroke{std::string(text.substr(0, parts.end()[-2].data() - text.data() - 1)), 1,
                  std::vector<Spot>(numbers.size() / 2)};
    bool sound = numbers.size() % 2 == 0 && !stroke.path.empty() &&
                 whole(stroke.radius, 1, kWidestBrush).set(parts.end()[-2]);
    for (std::size_t i = 0; sound && i < numbers.size(); ++i)
      sound = whole(i % 2 == 0 ? stroke.path[i / 2].x : stroke.path[i / 2].y, -kMaxSide, kMaxSide)
                  .set(numbers[i]);
    if (!sound || stroke.source.empty() ||
        (of_mask && stroke.source != kSkyStroke && stroke.source != kGroundStroke))
      return false;
    strokes.push_back(std::move(stroke));
    return true;
  };
  return {Value::Form::words, of_mask ? "sky|ground:RADIUS:X,Y,..." : "FRAME:RADIUS:X,Y,...",
          std::string(of_mask ? "sky or ground" : "a frame's file name") +
              ", a radius and the brush's path in whole pixels, such as " + (of_mask ? "sky" : "3.jpg") +
              ":20:100,80,140,95",
          get, set};
}

Value two_places(std::optional<std::array<double, 4>>& places) {
  return {Value::Form::word, "X1,Y1,X2,Y2", "four numbers with commas between them",
          [&places] {
            return places ? Value::Texts{fmt::format("{}", fmt::join(*places, ","))} : Value::Texts();
          },
          [&places](std::string_view text) {
            const std::vector<std::string_view> words = io::split(text, ',');
            std::array<double, 4> typed{};
            for (std::size_t i = 0; i < typed.size(); ++i) {
              const std::optional<double> number =
                  words.size() == typed.size() ? io::parse_number(io::trimmed(words[i])) : std::nullopt;
              if (!number || std::abs(*number) > kMaxSide) return false;
              typed.at(i) = *number;
            }
            places = typed;
            return true;
          }};
}

/// It has no text while it is off.
Value drizzle_scale(double& scale) {
  return {Value::Form::number, "1..3", "a number from 1 to 3",
          [&scale] { return scale == 0 ? Value::Texts() : Value::Texts{fmt::format("{}", scale)}; },
          [&scale](std::string_view text) {
            double typed = 0;
            if (!positive(typed, kFinestDrizzle, "x").set(text) || typed < 1) return false;
            scale = typed;
            return true;
          }};
}

Value list_of_tints(step::Tints& tints) {
  return {Value::Form::word, "COLOUR[=LOW-HIGH],...",
          "one for each channel, with commas between: red, green, blue, cyan, magenta, yellow, orange, grey, "
          "#RRGGBB or "
          "off, each with =LOW-HIGH if wanted",
          [&tints] { return Value::Texts{tints.empty() ? "auto" : step::spell_tints(tints)}; },
          [&tints](std::string_view text) {
            const std::optional<step::Tints> typed = step::parse_tints(text);
            if (typed) tints = *typed;
            return typed.has_value();
          }};
}

std::string_view stem_of(std::string_view word) {
  return word.substr(0, word.find(':'));
}

[[noreturn]] void refuse_step(std::string_view text) {
  const std::string stem = io::lower_case(io::trimmed(stem_of(text)));
  std::vector<std::string> patterns;
  std::vector<std::string> stems;
  for (const Edit& kind : every_edit()) {
    const std::string own(stem_of(name_of(kind).word));
    if (own == stem || is_spelling_of(name_of(kind), stem)) patterns.push_back(pattern_of(kind));
    if (stems.empty() || stems.back() != own) stems.push_back(own);
  }
  throw UsageError(fmt::format("A step cannot be \"{}\"", text),
                   "Use " + io::listed(patterns.empty() ? stems : patterns, "or") + ".");
}

bool takes_weights(StackMethod method) {
  return has(method, kTakesWeights);
}

}  // namespace

std::vector<Option> options_of(Recipe& recipe, Output& output) {
  using enum PipelineStage;
  Calibration& masters = recipe.calibration;
  // clang-format off
  std::vector<Option> all{
      {"--method", "method", integrate, one_of(recipe.method),
       "How each pixel's samples become one value; robust is the one to remove outliers with", "Method",
       Setting::method},
      {"--sigma", "", integrate, thresholds(recipe.rejection),
       "How many spreads from the median a sample is rejected", "", Setting::threshold, rejects},
      {"", "sigma_low", integrate, positive(recipe.rejection.low, kMaxThreshold), ""},
      {"", "sigma_high", integrate, positive(recipe.rejection.high, kMaxThreshold), ""},
      {"--grow", "grow", integrate, whole(recipe.rejection.grow, 0, kMaxGrow, 20, "px"),
       "Widen what is rejected by this many pixels, so that a trail's wings go too", "Grow", Setting::grow,
       rejects},
      {"--normalize", "normalize", level, one_of(recipe.normalize),
       "Match each frame's level to the reference's: by an offset for sky glow, by a gain for exposure, by flux "
       "for both, from the stars or the subject; local also evens out gradients",
       "Levels", Setting::normalize, works_by_pixel},
      {"--weight", "weight", level, one_of(recipe.weight), "Let noisy frames count for less", "Weights",
       Setting::weight, takes_weights},
      {"--align", "align", align, one_of(recipe.align), "Move the frames onto each other first", "Align",
       Setting::align},
      {"--reference", "reference", align, one_frame(recipe.reference),
       "The frame that the others are matched to, in place of a good, central one; of several pages, the first"},
      {"--comet", "comet", align, two_places(recipe.comet),
       "With --align comet, its place in the first frame and in the last, if Cairn does not find it"},
      {"--mask", "mask", select, one_file(recipe.mask),
       "With --align nightscape, a picture whose white is the sky, in place of the one that Cairn finds"},
      {"--mask-stroke", "mask_strokes", select, many_strokes(recipe.mask_strokes, true),
       "Correct the nightscape's mask with a brush"},
      {"--drizzle", "drizzle", integrate, drizzle_scale(recipe.drizzle),
       "Drizzle the frames onto a grid this many times as fine"},
      {"--drop", "drop", integrate, positive(recipe.drop, 1), "The side of drizzle's drops, as a share of a pixel"},
      {"--retouch", "retouches", integrate, many_strokes(recipe.retouches, false),
       "Paint the result from one aligned frame with a soft brush"},
      {"--crop", "crop", select, one_of(recipe.crop), "Trim the edges that only some aligned frames reach",
       "Crop", Setting::crop},
      {"--keep-best", "keep_best", select, positive(recipe.keep_best, 100, "%"),
       "Stack only this percentage of the frames, the sharpest first", "Keep best", Setting::keep_best},
      {"--measure", "measure_quality", select, flag(recipe.measure_quality),
       "Report each frame's quality even without aligning"},
      {"--along", "along", catalog, one_of(recipe.along),
       "The axis of a multi-page file to stack along; auto is z, else t; none keeps the frames apart"},
      {"--frames", "frames", select, range_of_frames(recipe.frames),
       "Use only these slices (at every time point), time points or frames, counted from 1"},
      {"--dark", "darks", calibrate, many_files(masters.darks), "A master dark, or a folder of darks"},
      {"--flat", "flats", calibrate, many_files(masters.flats), "A master flat, or a folder of flats"},
      {"--bias", "biases", calibrate, many_files(masters.biases), "A master bias, or a folder of bias frames"},
      {"--flat-dark", "flat_darks", calibrate, many_files(masters.flat_darks),
       "A master dark for the flats, or a folder of them"},
      {"--match-calibration", "match_calibration", calibrate, flag(recipe.match_calibration),
       "Give each light the darks of its exposure and the flats of its filter and night, as --auto does"},
      {"--ignore-borders", "ignore_borders", calibrate, flag(recipe.ignore_borders),
       "Count black borders from an earlier alignment as missing, as --auto does"},
      {"--then", "then", steps, many_steps(recipe.edits),
       "A step after stacking: its name, a colon and its parameters, as in stretch, sharpen:1.5,1 or erode:5:square"},
      {"--rejection-map", "", save, one_file(output.rejection_map),
       "Also save the share of frames rejected at each pixel"},
      {"--depth-map", "", save, one_file(output.depth_map),
       "With the method focus, also save which frame was sharp where"},
      {"--save-mask", "", save, one_file(output.mask), "Also save the nightscape's mask, with white for the sky"},
      {"--save-aligned", "", save, one_file(output.aligned_folder, "FOLDER"),
       "Also save each frame as it was stacked"}};
  for (Option option : std::initializer_list<Option>{
      {"--debayer", "debayer", catalog, one_of(recipe.debayer),
       "The colour filter of raw frames, if their files lack it or have it wrong", "Sensor"},
      {"--series", "series", catalog, whole(recipe.series, 0, kMaxFrames, 20),
       "Which image, stack or position of a data set to use, counted from 1; 0 is the file's own", "Series"},
      {"--skip-bad", "skip_bad", select, flag(recipe.skip_bad), "Leave out damaged or odd frames, with a warning"},
      {"--depth", "depth", save, one_of_type<SampleType>(output.depth),
       "The saved samples, in place of what the job gained"},
      {"--unit-range", "unit_range", save, flag(output.unit_range), "Save floats from 0 to 1, for photo editors"},
      {"--stretch", "stretch", save, flag(output.stretch), "Lift faint data so that it can be seen"},
      {"--stretch-if-dark", "stretch_if_dark", save, flag(output.stretch_if_dark),
       "Stretch only a nearly black 8-bit result"},
      {"--quality", "quality", save, whole(output.save.jpeg_quality, 1, 100), "JPEG quality"},
      {"--page", "page", save, whole(output.page, 0, kMaxFrames), "Of a result with several pages, save only this one; 0 is all"},
      {"--no-recipe", "", save, flag(output.embed_recipe, false),
       "Leave the recipe, which names your files, out of OUT"},
      {"--no-location", "", save, flag(output.save.location, false), "Leave out where the frames were taken"},
      {"--overwrite", "", save, flag(output.save.overwrite), "Replace an existing OUT (never an input)"}}) {
    // clang-format on
    option.for_every_job = true;
    all.push_back(std::move(option));
  }
  return all;
}

std::vector<Option> options_of(const Recipe& recipe, const Output& output) {
  return options_of(const_cast<Recipe&>(recipe), const_cast<Output&>(output));
}

std::vector<Option> changed_options(const Recipe& recipe, const Output& output) {
  static const Recipe kRecipe;
  static const Output kOutput;
  static const std::vector<Option> kDefaults = options_of(kRecipe, kOutput);
  std::vector<Option> changed;
  auto plain = kDefaults.begin();
  for (Option& option : options_of(recipe, output)) {
    if (option.value.get() != plain++->value.get()) changed.push_back(std::move(option));
  }
  return changed;
}

std::vector<std::pair<std::string, Value>> parameters_of(Edit& edit) {
  std::vector<std::pair<std::string, Value>> all;
  const Overloaded bind{
      [&](const char* key, int& number, int lowest, int highest) {
        all.emplace_back(key, whole(number, lowest, highest));
      },
      [&](const char* key, double& number, const Dial& dial) { all.emplace_back(key, real(number, dial)); },
      [&](const char* key, step::Tints& tints) { all.emplace_back(key, list_of_tints(tints)); },
      [&](const char* key, auto& choice) { all.emplace_back(key, one_of(choice)); }};
  visit_parameters(edit, bind);
  return all;
}

Value kind_of(Edit& edit) {
  static const std::vector<Edit> kKinds = every_edit();
  std::vector<Choice> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), name_of);
  return one_among(
      std::move(names), [&edit] { return Value::Texts{std::string(name_of(edit).word)}; },
      [&edit](std::size_t place) { edit = kKinds[place]; });
}

bool is_optional(const Value& parameter) {
  return parameter.form == Value::Form::word || (parameter.dial && parameter.dial->optional);
}

std::string pattern_of(Edit kind) {
  std::string pattern(name_of(kind).word);
  const std::size_t name = pattern.size();
  for (const auto& [key, value] : parameters_of(kind)) {
    const std::string part = (pattern.size() == name || !value.choices.empty() ? ":" : ",") +
                             (key == "colours" ? value.pattern : io::upper_case(key));
    pattern += is_optional(value) ? "[" + part + "]" : part;
  }
  return pattern;
}

Edit parse_edit(std::string_view text) {
  Edit edit;
  std::string tight(text);
  std::erase(tight, ' ');
  const bool bare = kind_of(edit).set(tight);
  if (!bare && !kind_of(edit).set(stem_of(text))) refuse_step(text);
  std::optional<std::string_view> rest;
  if (!bare) rest = text.substr(std::min(text.size(), stem_of(text).size() + 1));
  for (const auto& [key, value] : parameters_of(edit)) {
    if (!rest && !is_optional(value)) refuse_step(text);
    if (!rest) break;
    // A list of colours has commas of its own.
    const std::size_t end = key == "colours" ? std::string_view::npos : rest->find_first_of(":,");
    value.take(rest->substr(0, end), fmt::format("In the step {}, the {}", text, key));
    rest = end == std::string_view::npos ? std::nullopt : std::optional(rest->substr(end + 1));
  }
  if (rest) refuse_step(text);
  return edit;
}

}  // namespace cairn
