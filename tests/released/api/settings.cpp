#include "core/engine/recipe.hpp"
#include "tests/released/api/check.hpp"

using namespace cairn;

namespace released {
namespace {

void check_names() {
  {
    using enum StackMethod;
    CHECK(names_are<StackMethod>(kStackMethodNames, {{mean, "mean"},
                                                     {sum, "sum"},
                                                     {min, "min"},
                                                     {max, "max"},
                                                     {median, "median"},
                                                     {stddev, "stddev"},
                                                     {sigma, "sigma"},
                                                     {winsor, "winsor"},
                                                     {robust, "robust"},
                                                     {focus, "focus"}}));
    static_assert(rejects(sigma) && rejects(winsor) && rejects(robust) && !rejects(median));
  }
  CHECK(names_are<MorphOp>(kMorphOpNames, {{MorphOp::erode, "erode"},
                                           {MorphOp::dilate, "dilate"},
                                           {MorphOp::open, "open"},
                                           {MorphOp::close, "close"},
                                           {MorphOp::gradient, "gradient"},
                                           {MorphOp::tophat, "tophat"},
                                           {MorphOp::blackhat, "blackhat"}}));
  CHECK(names_are<Footprint>(
      kFootprintNames,
      {{Footprint::disc, "disc"}, {Footprint::square, "square"}, {Footprint::diamond, "diamond"}}));
  CHECK(names_are<Normalize>(
      kNormalizeNames,
      {{Normalize::none, "none"}, {Normalize::offset, "offset"}, {Normalize::gain, "gain"}}));
  CHECK(names_are<Weighting>(kWeightingNames, {{Weighting::none, "none"}, {Weighting::noise, "noise"}}));
  CHECK(names_are<Alignment>(kAlignmentNames, {{Alignment::none, "none"},
                                               {Alignment::automatic, "auto"},
                                               {Alignment::shift, "shift"},
                                               {Alignment::stars, "stars"},
                                               {Alignment::features, "features"}}));
  CHECK(names_are<Crop>(kCropNames, {{Crop::none, "none"}, {Crop::common, "common"}}));
  CHECK(kMaxThreshold >= 100 && kMaxGrow >= 100 && kMaxRadius >= 1000);
}

void check_edits() {
  const Morph morph{MorphOp::tophat, Footprint::square, 20};
  CHECK(morph.op == MorphOp::tophat && morph.footprint == Footprint::square && morph.radius == 20);
  CHECK(Morph() == Morph{MorphOp::erode, Footprint::disc, 1});
  const std::vector<Edit> edits{Grey{}, morph, Morph()};
  CHECK(std::holds_alternative<Grey>(edits[0]) && std::get<Morph>(edits[1]) == morph && edits[1] != edits[2]);
  CHECK(to_text(edits[0]) == "grey" && to_text(morph) == "tophat:20:square" && to_text(Morph()) == "erode:1");
  CHECK(reach(edits[0]) == 0 && reach(morph) == 40 && reach(edits) == 41);
  CHECK(edited_shape({5, 4, 3, SampleType::u16}, edits) == Shape{5, 4, 1, SampleType::u16});
  CHECK(half_width(Footprint::disc, 5, 3) == 4 && half_width(Footprint::diamond, 5, 3) == 2);
}

void check_transforms() {
  const Transform doubling{{2, 0, 0, 0, 2, 0, 0, 0, 1}};
  const Point moved = doubling.after(translation(3, -1))(Point{1, 2});
  CHECK(moved.x == 8 && moved.y == 2 && translation(3, -1).matrix[2] == 3);
  CHECK(translation(3, -1).inverse() == translation(-3, 1) && Transform().is_identity() &&
        !doubling.is_identity());
}

Findings checked_findings() {
  const FrameKey key{"a.tif", 2};
  CHECK(key.path == "a.tif" && key.page == 2 && FrameKey{"b.tif"} < key);
  const FrameQuality quality{1, 2, 3, 4, 5.0, 6.0};
  CHECK(quality.sharpness == 1 && quality.noise == 2 && quality.background == 3 && quality.stars == 4);
  CHECK(quality.star_width == 5 && quality.roundness == 6);
  const FrameFindings frame{translation(1, 2), "why", quality, {7}, {8}};
  CHECK(frame.transform == translation(1, 2) && frame.unaligned == "why" && frame.quality == quality);
  CHECK(frame.levels.at(0) == 7 && frame.noise.at(0) == 8);
  Findings findings{key, Alignment::stars, {{key, frame}}, 6};
  CHECK(findings.reference == key && findings.alignment == Alignment::stars);
  CHECK(findings.frames.at(key) == frame && findings.orientation == 6);
  return findings;
}

void check_recipe_fields() {
  const Input input{"a.tif", {1}, false, {{1, "why"}}, "print"};
  CHECK(input.path == "a.tif" && input.left_out.contains(1) && !input.ticked && Input{"a.tif"}.ticked);
  CHECK(input.set_aside.at(1) == "why" && input.fingerprint == "print");
  const Calibration files{{"d"}, {"f"}, {"b"}, {"fd"}};
  CHECK(files.darks.at(0) == "d" && files.flats.at(0) == "f" && files.biases.at(0) == "b");
  CHECK(files.flat_darks.at(0) == "fd" && !files.empty() && Calibration().empty());
  const Rejection rejection{1, 2, 3};
  CHECK(rejection.low == 1 && rejection.high == 2 && rejection.grow == 3);

  const Findings findings = checked_findings();
  const Recipe all{
      {input},         StackMethod::max, {Grey{}},         Along::t,          Debayer::bggr, true,  rejection,
      Normalize::gain, Weighting::noise, Alignment::shift, FrameKey{"r.tif"}, Crop::common,  files, 50,
      false,           Scene::handheld,  {Setting::crop},  findings};
  CHECK(all.inputs.at(0) == input && all.method == StackMethod::max && all.edits.at(0) == Edit(Grey{}));
  CHECK(all.along == Along::t && all.debayer == Debayer::bggr && all.skip_bad && all.rejection == rejection);
  CHECK(all.normalize == Normalize::gain && all.weight == Weighting::noise && all.align == Alignment::shift);
  CHECK(all.reference->path == "r.tif" && all.crop == Crop::common && all.calibration == files);
  CHECK(all.keep_best == 50 && !all.measure_quality && all.scene == Scene::handheld);
  CHECK(all.set_by_user.contains(Setting::crop) && all.findings == findings && all != Recipe());
  CHECK(Recipe() == Recipe{{},
                           StackMethod::mean,
                           {},
                           Along::automatic,
                           Debayer::automatic,
                           false,
                           {3, 3, 0},
                           Normalize::none,
                           Weighting::none,
                           Alignment::none,
                           std::nullopt,
                           Crop::none,
                           {},
                           100,
                           false,
                           std::nullopt,
                           {},
                           {}});
}

void check_output_fields() {
  const Output all{"a.tif", SampleType::u16, true,      false, {true, 80},
                   "r.tif", "d.tif",         "aligned", false, true};
  CHECK(all.path == "a.tif" && all.depth == SampleType::u16 && all.unit_range && !all.stretch);
  CHECK(all.save.overwrite && all.save.jpeg_quality == 80 && all.rejection_map == "r.tif");
  CHECK(all.depth_map == "d.tif" && all.aligned_folder == "aligned" && !all.embed_recipe &&
        all.stretch_if_dark);
  const Output plain{"a.tif"};
  CHECK(!plain.depth && !plain.unit_range && !plain.stretch && plain.embed_recipe && !plain.stretch_if_dark);
  CHECK(!plain.save.overwrite && plain.save.jpeg_quality == 95);
}

}  // namespace

void check_settings() {
  check_names();
  check_edits();
  check_transforms();
  check_recipe_fields();
  check_output_fields();
}

}  // namespace released
