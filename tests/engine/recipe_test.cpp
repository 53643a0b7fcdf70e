#include <bit>
#include <cstdlib>
#include <random>

#include "core/engine/job.hpp"
#include "core/platform/paths.hpp"
#include "core/recipe/command.hpp"
#include "core/recipe/inputs.hpp"
#include "core/recipe/shell_quoting.hpp"
#include "recipe_version_1.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

using namespace cairn;
using namespace cairn::test;
namespace fs = std::filesystem;

namespace {

constexpr Shape kShape{41, 23, 3, SampleType::u8};
constexpr auto kMissing = InputProblem::Kind::missing;
constexpr auto kChanged = InputProblem::Kind::changed;
constexpr std::array<const char*, 8> kAwkwardOnLinux{"caf\xE9",    "🌌 夜空",         "it's \"$HOME\" `x`",
                                                     "a\\x41\\b",  "-o *?[a]",       "line\nend\n",
                                                     "<&>\t\x1B ", "%s !! ~\xC2\x9B"};
constexpr std::array<const char*, 8> kAwkwardOnWindows{
    "café", "🌌 夜空", "it's $HOME `x`", "a^b;c", "-o [a]", "%TEMP%", "&‘x’", "%s !! ~\xC2\x9B"};
constexpr auto kAwkwardNames = test::kOnWindows ? kAwkwardOnWindows : kAwkwardOnLinux;

/// What kRecipeVersion1 says, for a file in `folder`.
StoredRecipe every_setting(const fs::path& folder) {
  StoredRecipe stored;
  Recipe& recipe = stored.recipe;
  const fs::path first = folder / platform::path_spelt("lights/caf\xE9 🌌.fits");
  const fs::path pages = folder.parent_path() / "pages.tif";
  recipe.inputs = {{first, {}, true, {}, "2880:whole:0123456789abcdef"},
                   {pages, {1, 4}, true, {{4, "the file ends early"}}},
                   {folder / "lights/2.fits", {}, false}};
  recipe.method = StackMethod::winsor;
  recipe.edits = {Grey{}, Morph{MorphOp::tophat, Footprint::diamond, 12}};
  recipe.along = Along::t;
  recipe.debayer = Debayer::grbg;
  recipe.skip_bad = true;
  recipe.rejection = {2.5, 0.1 + 0.2, 3};
  recipe.normalize = Normalize::gain;
  recipe.weight = Weighting::noise;
  recipe.align = Alignment::automatic;
  recipe.reference = FrameKey{pages, 2};
  recipe.crop = Crop::common;
  recipe.calibration = {{folder / "dark.fits"},
                        {folder / "f1.fits", folder / "f2.fits"},
                        {folder / "b.fits"},
                        {folder / "fd.fits"}};
  recipe.keep_best = 87.5;
  recipe.measure_quality = true;
  recipe.scene = Scene::night_sky;
  recipe.set_by_user = {Setting::method, Setting::crop};
  recipe.findings = {FrameKey{pages, 2}, Alignment::stars};
  recipe.findings.frames[{first, 0}] = {Transform{{1, 1e-5, -3.25, -1e-5, 1, 1.0 / 3, 0, 0, 1}},
                                        "",
                                        FrameQuality{0.5, 12, 240, 310, 2.75, 0.9},
                                        {240, 238.5},
                                        {12.5}};
  recipe.findings.frames[{pages, 3}].unaligned = "it has too few stars";
  stored.saving = {{}, SampleType::f32, true, true, {false, 80}};
  stored.saving.stretch_if_dark = true;
  stored.other_fingerprints[folder / "dark.fits"] = "9000000:sampled:fedcba9876543210";
  return stored;
}

bool same(const StoredRecipe& a, const StoredRecipe& b) {
  const auto rest = [](const StoredRecipe& one) {
    const Output& saving = one.saving;
    return std::tie(one.each, one.other_fingerprints, saving.path, saving.depth, saving.unit_range,
                    saving.stretch, saving.stretch_if_dark, saving.save.jpeg_quality, saving.save.overwrite);
  };
  return a.recipe == b.recipe && rest(a) == rest(b);
}

std::string replaced(std::string text, const std::string& old_part, const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

QString failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return QString::fromStdString(error.message());
  }
  return "no failure";
}

/// Three frames in a subfolder, and a recipe that stacks them.
struct Project {
  Project() {
    fs::create_directory(folder / "in");
    for (const std::string name : {"1", "2", "3"}) add(name + ".tif");
  }
  /// Qt cannot remove names that are not UTF-8.
  ~Project() {
    std::error_code ignored;
    fs::remove_all(folder.path(), ignored);
  }
  void add(const std::string& name) {
    recipe.inputs.push_back({folder / "in" / name});
    save_image(recipe.inputs.back().path, random_image(kShape, recipe.inputs.size()));
  }
  fs::path frame(int index) const { return recipe.inputs.at(index).path; }
  /// With a finding to lose.
  StoredRecipe stored() {
    recipe.findings.frames[{frame(0), 0}].transform = translation(1, 2);
    save_recipe(folder / "r.cairn", {recipe});
    return open_recipe(folder / "r.cairn");
  }

  ScratchFolder folder;
  Recipe recipe;
  DevicePool devices{nullptr};
  JobContext context{devices};
  Report report;
};

}  // namespace

class RecipeTest : public QObject {
  Q_OBJECT

 private slots:
  void a_version_1_recipe_opens() {
    const std::string text(kRecipeVersion1);
    std::string from_windows = "\xEF\xBB\xBF";
    for (const char letter : text) from_windows += letter == '\n' ? "\r\n" : std::string(1, letter);
    const ScratchFolder folder;
    for (const std::string& spelling : {text, from_windows}) {
      write_file(folder / "r.cairn", spelling);
      QVERIFY(same(open_recipe(folder / "r.cairn"), every_setting(fs::canonical(folder.path()))));
    }
  }

  void version_1_fingerprints_stay_the_same() {
    const ScratchFolder folder;
    write_file(folder / "small", "123456789");
    write_file(folder / "large", std::string(5 << 20, 'x'));
    StoredRecipe stored;
    stored.recipe.inputs = {{folder / "small"}, {folder / "large"}};
    take_fingerprints(stored);
    // CRC-32 and Adler-32 as Python's zlib gives them.
    QCOMPARE(stored.recipe.inputs[0].fingerprint, "9:whole:cbf43926091e01de");
    QCOMPARE(stored.recipe.inputs[1].fingerprint, "5242880:sampled:a1da887f4c5b3841");
  }

  void everything_round_trips_but_where_results_go() {
    const fs::path top = platform::absolute_path("/a");
    StoredRecipe stored = every_setting(top / "b");
    std::mt19937_64 random(1);
    for (const std::string name : kAwkwardNames) {
      stored.recipe.inputs.push_back({top / name / name, {}, false, {{0, name}}});
      std::vector<double>& levels =
          stored.recipe.findings.frames[{stored.recipe.inputs.back().path, 0}].levels;
      levels = {HUGE_VAL, -HUGE_VAL, 5e-324};
      while (levels.size() < 500) levels.push_back(std::bit_cast<double>(random() & ~(1ULL << 52)));
    }
    StoredRecipe with_paths = stored;
    Output& saving = with_paths.saving;
    saving.path = saving.rejection_map = saving.depth_map = saving.aligned_folder = "/secret";
    saving.save.overwrite = true;
    const std::string text = recipe_to_text(with_paths, "/a/b/r.cairn");
    QVERIFY(text.find("secret") == std::string::npos && text.find("/a/") == std::string::npos);
    QVERIFY(same(recipe_from_text(text, "/a/b/r.cairn"), stored));
  }

  void paths_lead_from_the_recipe_through_links() {
    SKIP_ON_WINDOWS("GCC's library makes no symbolic links on Windows");
    Project project;
    fs::create_directories(project.folder / "far/away");
    fs::create_directory_symlink("far/away", project.folder / "link");
    save_recipe(project.folder / "link/r.cairn", {project.recipe});
    const ScratchFolder elsewhere;
    fs::rename(project.folder.path(), elsewhere / "moved");
    for (const char* name : {"moved/link/r.cairn", "moved/far/away/r.cairn"}) {
      StoredRecipe stored = open_recipe(elsewhere / name);
      QVERIFY(check_inputs(stored).empty());
      QVERIFY(fs::equivalent(stored.recipe.inputs[2].path, elsewhere / "moved/in/3.tif"));
    }
  }

  void a_bad_recipe_is_refused_with_its_fault() {
    const std::string good(kRecipeVersion1);
    const std::vector<std::pair<std::string, const char*>> cases{
        {replaced(good, R"("version": 1)", R"("version": 3)"), "newer Cairn"},
        {replaced(good, R"("version": 1)", R"("version": "one")"), R"("version" is "one")"},
        {replaced(good, "winsor", "magic"), R"("settings.method" is "magic", but must be mean, sum)"},
        {replaced(good, R"("radius": 12)", R"("radius": 1001)"), "from 0 to 1000"},
        {replaced(good, R"("grow": 3)", R"("grow": 2.5)"), "settings.grow"},
        {replaced(good, R"("sigma_low": 2.5)", R"("sigma_low": 0)"), "above 0"},
        {replaced(good, "87.5", "1e999"), "too large"},
        {replaced(good, "keep_best", "keepbest"), R"(does not know "settings.keepbest")"},
        {replaced(good, R"("quality": 80)", R"("path": "x.tif")"), "saving.path"},
        {replaced(good, "[1.0, 1e-05, -3.25,", "[0, 0, 0,"), "can be undone"},
        {replaced(good, "[1.0, 1e-05, -3.25,", "["), "nine numbers"},
        {replaced(good, "-3.25", "1e300"), "no larger than"},
        {replaced(good, "[1, 4]", "[-1]"), "inputs[1].left_out[0]"},
        {replaced(good, "lights/2.fits", "a\\u0000b"), "a file's name"},
        {replaced(good, R"("inputs")", R"("frames")"), R"("inputs" is missing)"},
        {replaced(good, R"("job")", "job"), "line 4"},
        {good.substr(0, good.size() / 2), "ends early"},
        {std::string(100'000, '[') + std::string(100'000, ']'), "not a Cairn recipe"},
        {replaced(good, R"("calibration")", R"("calibraton")"), R"(does not know "calibraton")"},
        {replaced(good, R"("page": 2)", R"("pgae": 2)"), "settings.reference.pgae"},
        {"{\"a\": " + std::string(100'000, '['), "nested too deeply"},
        {"{\"a\": [" + std::string(200'000, ','), "100,000 frames"},
        {"{\"a\": \"" + std::string(2 << 20, 'x'), "longer than a megabyte"},
        {R"({"device": "cpu"})", "not a Cairn recipe"},
        {"\xFF\xFE{", "UTF-16"},
        {" ", "empty"}};
    const ScratchFolder folder;
    const fs::path file = folder / "r.cairn";
    for (const auto& one : cases) {
      const QString message = failure_of([&] { recipe_from_text(one.first, file); });
      QVERIFY2(message.startsWith(file.c_str()) && message.contains(one.second), qPrintable(message));
      write_file(file, one.first);
      QCOMPARE(failure_of([&] { open_recipe(file); }), message);
    }
  }

  void each_format_carries_the_recipe_that_makes_it_again() {
    Project project;
    for (const std::string name : kAwkwardNames) project.add(name + ".png");
    project.recipe.inputs[1].ticked = false;
    project.recipe.edits = {Morph{MorphOp::close, Footprint::square, 2}};
    DevicePool small(nullptr, {1 << 20, 0, 1});
    for (const std::string extension : {".tif", ".png", ".fits", ".jpg"}) {
      const fs::path first = project.folder / ("first" + extension);
      save_stack(project.recipe, {first, SampleType::u8, false, true, {false, 70}}, project.context,
                 project.report);
      QCOMPARE(project.report.frames.size(), 10);
      StoredRecipe stored = open_recipe(first);
      QVERIFY(!stored.each && check_inputs(stored).empty());
      stored.saving.path = project.folder / ("again" + extension);
      save_stack(stored.recipe, stored.saving, {small}, project.report);
      QVERIFY(read_file(first) == read_file(stored.saving.path));
    }
  }

  void an_edited_file_carries_its_own_recipe_or_none() {
    Project project;
    project.recipe.edits = {Grey{}};
    save_each(project.recipe, {project.folder / "out"}, true, project.context, project.report);
    const StoredRecipe stored = open_recipe(project.folder / "out/2.tif");
    QVERIFY(stored.each && stored.recipe.edits == project.recipe.edits && stored.recipe.inputs.size() == 1);
    QVERIFY(fs::equivalent(stored.recipe.inputs[0].path, project.frame(1)));

    Output shared{project.folder / "shared.tif"};
    shared.embed_recipe = false;
    save_each({{{project.folder / "out/2.tif"}}, {}, {}}, shared, false, project.context, project.report);
    QVERIFY(read_file(shared.path).find("2.tif") == std::string::npos);
    QVERIFY(failure_of([&] {
              open_recipe(shared.path);
            }).contains("earlier Cairn. All that it records is \"grey"));
    QVERIFY(failure_of([&] { open_recipe(project.frame(0)); }).contains("carries no recipe"));
  }

  void the_recipe_of_5000_frames_fits_in_every_format() {
    Project project;
    for (int i = 0; i < 5000; ++i) {
      project.recipe.inputs.push_back(
          {project.folder / ("Light 'M 27' é " + std::to_string(i) + ".fits"), {}, false});
      project.recipe.findings.frames[{project.recipe.inputs.back().path, 0}].transform =
          translation(i / 7.0, 1);
    }
    for (const char* name : {"big.tif", "big.png", "big.fits", "big.jpg"}) {
      save_stack(project.recipe, {project.folder / name}, project.context, project.report);
      QVERIFY(project.report.warnings.empty());
      const Recipe opened = open_recipe(project.folder / name).recipe;
      QCOMPARE(opened.inputs.size(), 5003);
      QVERIFY(opened.findings.frames.at({opened.inputs.back().path, 0}).transform ==
              translation(4999 / 7.0, 1));
      QCOMPARE(load(project.folder / name).width(), kShape.width);
    }
  }

  void one_changed_byte_is_named_and_ends_the_findings() {
    Project project;
    project.recipe.calibration.darks = {project.folder / "dark"};
    write_file(project.folder / "dark", std::string(5 << 20, 'x'));
    for (const fs::path& file : {project.frame(1), project.folder / "dark"}) {
      StoredRecipe stored = project.stored();
      QVERIFY(check_inputs(stored).empty() && !stored.recipe.findings.frames.empty());
      std::string bytes = read_file(file);
      ++bytes[bytes.size() / 3 + 777];
      write_file(file, bytes);
      StoredRecipe saved_again = stored;
      take_fingerprints(saved_again);
      QVERIFY(check_inputs(stored) == (std::vector<InputProblem>{{fs::canonical(file), kChanged}}));
      QVERIFY(stored.recipe.findings == Findings() && saved_again.recipe.findings == Findings());
    }
  }

  void a_mended_file_is_no_longer_set_aside() {
    Project project;
    project.recipe.inputs[2] = {project.frame(2), {}, false, {{0, "the file ends early"}}};
    StoredRecipe stored = project.stored();
    write_file(project.frame(2), read_file(project.frame(1)));
    QCOMPARE(check_inputs(stored).size(), 1);
    QVERIFY(stored.recipe.inputs[2].ticked && stored.recipe.inputs[2].set_aside.empty());
  }

  void moved_files_are_named_and_found_by_content() {
    Project project;
    StoredRecipe stored = project.stored();
    const fs::path place = project.folder / "new";
    fs::create_directories(place / "deep");
    fs::rename(project.frame(0), place / "deep/renamed.tif");
    fs::rename(project.frame(1), place / "2.tif");
    save_image(place / "1.tif", random_image(kShape, 99));
    const std::vector<InputProblem> gone{{stored.recipe.inputs[0].path, kMissing},
                                         {stored.recipe.inputs[1].path, kMissing}};
    QVERIFY(check_inputs(stored) == gone);
    QCOMPARE(find_inputs(stored, place), 2);
    QVERIFY(check_inputs(stored).empty());
    QVERIFY(stored.recipe.findings.frames.at({place / "deep/renamed.tif", 0}).transform == translation(1, 2));
  }

  void other_frames_get_the_settings_alone() {
    Project project;
    project.recipe.method = StackMethod::sum;
    project.recipe.inputs[1].ticked = false;
    project.recipe.reference = FrameKey{project.frame(0), 0};
    StoredRecipe stored = project.stored();
    fs::copy(project.folder / "in", project.folder / "copy");
    std::vector files{project.folder / "copy/1.tif", project.folder / "copy/2.tif",
                      project.folder / "copy/3.tif"};
    replace_inputs(stored, files);
    QVERIFY(!stored.recipe.inputs[1].ticked && stored.recipe.findings.frames.contains({files[0], 0}));
    std::swap(files[0], files[2]);
    replace_inputs(stored, files);
    QVERIFY(stored.recipe == (Recipe{{{files[0]}, {files[1]}, {files[2]}}, StackMethod::sum, {}}));
  }

  void frames_that_were_set_aside_are_reported_and_not_opened() {
    Project project;
    project.recipe.inputs.push_back({project.folder / "gone.tif", {}, false, {{0, "it looks clouded"}}});
    project.recipe.inputs.push_back({project.folder / "unticked.tif", {}, false});
    const std::array pages{random_image(kShape, 7), random_image(kShape, 8), random_image(kShape, 9)};
    save_pages(project.folder / "pages.tif", {3, 1}, pages);
    project.recipe.inputs.push_back({project.folder / "pages.tif", {0, 1}, true, {{1, "it is a duplicate"}}});
    stack_for_viewing(project.recipe, project.context, project.report);
    const std::vector<FrameReport>& frames = project.report.frames;
    QCOMPARE(frames.size(), 6);
    QVERIFY(!frames[3].used && frames[3].reason == "it looks clouded");
    QVERIFY(!frames[4].used && frames[4].page == 1 && frames[4].reason == "it is a duplicate");
    QVERIFY(frames[5].used && frames[5].page == 2);
  }

  /// By the rules of about_Quoting_Rules and about_Parsing in PowerShell's manual.
  void words_are_quoted_for_powershell() {
    for (const auto& [word, quoted] : {std::pair(R"(C:\sky\a.fit)", R"(C:\sky\a.fit)"),
                                       {"--sigma", "--sigma"},
                                       {"2,3", "'2,3'"},
                                       {"-0.5", "'-0.5'"},
                                       {"@a $b `c", "'@a $b `c'"},
                                       {"it's", "'it''s'"},
                                       {"Zoë’s", "'Zoë’’s'"},
                                       {"", "''"}})
      QCOMPARE(shell_quoted(word, platform::Shell::powershell), quoted);
  }

  void a_shell_reads_quoted_words_back() {
    SKIP_ON_WINDOWS("Wine has no PowerShell");
    const ScratchFolder folder;
    const std::string said = (folder / "said").string();
    for (const std::string word : kAwkwardNames) {
      const std::string command = "printf '%s|' " + shell_quoted(word) + " '' >" + shell_quoted(said);
      // NOLINTNEXTLINE(bugprone-command-processor): the shell is the reference.
      QCOMPARE(std::system(command.c_str()), 0);
      QCOMPARE(read_file(said), word + "||");
    }
  }

  void a_command_names_what_differs_from_the_defaults() {
    Project project;
    const fs::path folder = project.folder / "in";
    project.recipe.method = StackMethod::sigma;
    project.recipe.rejection = {2.5, 4, 0};
    const Output output{kOnWindows ? "C:/x/my sky.tif" : "/x/my sky.tif"};
    const std::string out = kOnWindows ? R"( -o 'C:\x\my sky.tif')" : " -o '/x/my sky.tif'";
    QCOMPARE(command_line(project.recipe, output), "cairn stack " + folder.string() + out +
                                                       " --method sigma --sigma " +
                                                       (kOnWindows ? "'2.5,4'" : "2.5,4"));
    project.recipe.inputs[0].ticked = project.recipe.inputs[2].ticked = false;
    project.recipe.edits = {Morph{MorphOp::open, Footprint::square, 3}};
    QCOMPARE(command_line(project.recipe, output, true),
             "cairn morph open --radius 3 --shape square " + (folder / "2.tif").string() + out);
    project.recipe.inputs[1].left_out = {2};
    QVERIFY(failure_of([&] { command_line(project.recipe, output); }).contains(".cairn"));
  }
};

CAIRN_SUITE(RecipeTest, QCoreApplication)
#include "recipe_test.moc"
