#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QRegularExpression>
#include <csignal>

#include "app/cli/values.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/files.hpp"
#include "tests/support/images.hpp"
#include "tests/support/references.hpp"
#include "tests/support/scenes.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

using namespace cairn;
using namespace cairn::test;
namespace fs = std::filesystem;

namespace {

constexpr Shape kShape{45, 31, 3, SampleType::u8};

struct Outcome {
  int code = -1;
  QString out;
  QString err;
};

std::int64_t size_of(std::string_view text) {
  std::int64_t size = 0;
  cli::byte_size(size).take(text, "");
  return size;
}

}  // namespace

/// Runs the real program, through the shell, in a folder of its own.
class CommandLineTest : public QObject {
  Q_OBJECT

  QString device_;
  std::unique_ptr<ScratchFolder> folder_;
  std::vector<Image> frames_;

  fs::path at(const fs::path& name) const { return *folder_ / name; }

  void start(QProcess& process, const QString& script) const {
    auto environment = QProcessEnvironment::systemEnvironment();
    environment.insert("PATH",
                       QCoreApplication::applicationDirPath() + "/../../bin:" + environment.value("PATH"));
    environment.insert("ON", "--device=" + device_);
    process.setProcessEnvironment(environment);
    process.setWorkingDirectory(QString::fromStdString(folder_->path().string()));
    process.start("sh", {"-c", script});
  }

  Outcome run(const QString& script) const {
    QProcess process;
    start(process, script);
    process.waitForFinished(-1);
    return {process.exitCode(), process.readAllStandardOutput(), process.readAllStandardError()};
  }

  QJsonObject json_file(const fs::path& name) const {
    return QJsonDocument::fromJson(QByteArray::fromStdString(read_file(at(name)))).object();
  }

  void save_batch(const fs::path& folder, const Frames& frames) const {
    fs::create_directory(at(folder));
    for (std::size_t i = 0; i < frames.size(); ++i)
      save_image(at(folder) / (std::to_string(i) + ".tif"), frames[i]);
  }

 private slots:
  void initTestCase() { device_ = real_gpu_wanted() ? "cuda:0" : "cpu"; }

  void init() {
    folder_ = std::make_unique<ScratchFolder>();
    frames_.clear();
    fs::create_directory(at("in"));
    for (const char* name : {"1.png", "2.tif", "10.bmp"}) {
      frames_.push_back(random_image(kShape, frames_.size()));
      save_image(at("in") / name, frames_.back());
    }
    write_file(at("in/notes.txt"), "not an image");
    write_file(at("in/._1.png"), "a side file");
  }

  void a_folder_is_stacked_edited_and_reported() {
    const Outcome outcome = run(
        "cairn stack $ON --then gray in --then Erode:3 -o out.tif --method Average --report r.json --quiet");
    QCOMPARE(outcome.err + outcome.out, "");
    QCOMPARE(outcome.code, 0);
    const std::vector<Edit> edits{Grey{}, Morph{MorphOp::erode, Footprint::disc, 3}};
    COMPARE_IMAGES(load(at("out.tif")),
                   reference_edits(reference_stack(frames_, StackMethod::mean, SampleType::u16, 257), edits));

    const QJsonObject report = json_file("r.json");
    QCOMPARE(report["device"].toString(), device_);
    QCOMPARE(report["warnings"], QJsonArray());
    QVERIFY(report["seconds"]["stack"].isDouble());
    QCOMPARE(report["frames"].toArray().size(), 3);
    QCOMPARE(report["frames"][2]["path"], "in/10.bmp");
    QCOMPARE(report["frames"][2]["used"], true);
    QVERIFY(report["frames"][2]["reason"].isNull() && report["frames"][2]["transform"].isNull());
  }

  void grey_and_morph_take_one_image_or_a_batch() {
    QCOMPARE(run("cairn gray $ON in/1.png -o grey.png && cairn morph tophat $ON in -o out --radius 4 --shape "
                 "diamond")
                 .code,
             0);
    COMPARE_IMAGES(load(at("grey.png")), reference_edits(frames_[0], std::array{Edit(Grey{})}));
    COMPARE_IMAGES(
        load(at("out/10.bmp")),
        reference_edits(frames_[2], std::array{Edit(Morph{MorphOp::tophat, Footprint::diamond, 4})}));
    QCOMPARE(count_entries(at("out")), 3);
  }

  void a_replay_or_its_command_makes_the_same_file() {
    save_batch("it's a sky", sky_frames(4, {.drift = 2.3}));
    const Outcome outcome = run(R"(set -e
        cairn stack $ON it* -o a.fits --align stars --method sigma --sigma 1,1.5 --then open:1 --save-recipe a.cairn
        cairn replay a.fits -o b.fits --device cpu --threads 1 --memory 2M; cmp a.fits b.fits
        cairn replay a.cairn -o c.fits; cmp a.fits c.fits
        cairn replay a.cairn -o d.fits --print-command | (cd / && sh)
        cairn morph open in -o each --radius 2 --save-recipe each.cairn
        cairn replay each/2.tif -o each/again.tif; cmp each/2.tif each/again.tif
        cairn replay each.cairn -o each2; cmp each/1.png each2/1.png)");
    QVERIFY2(outcome.code == 0, qPrintable(outcome.out + outcome.err));
    COMPARE_IMAGES(load(at("d.fits")), load(at("a.fits")));
    QCOMPARE(run("cairn replay a.fits -o a.fits --overwrite").code, 1);
    QCOMPARE(run("cairn stack in -o e.tif --save-recipe a.cairn").code, 1);
    QVERIFY(!fs::exists(at("e.tif")));
    QVERIFY(
        run("cairn stack in -o e.tif --no-recipe && cairn replay e.tif -o f.tif").err.contains("no recipe"));
  }

  void a_replay_names_moved_and_changed_inputs_and_takes_others() {
    QCOMPARE(run("cairn stack in -o a.tif --method sum && mv in moved").code, 0);
    const Outcome moved = run("cairn replay a.tif -o b.tif");
    QVERIFY(moved.code == 1 && moved.err.contains("in/2.tif") && moved.err.contains("--search"));
    QCOMPARE(
        run("cairn replay a.tif -o b.tif --search . && cairn replay a.tif moved/1.png moved/2.tif -o c.tif")
            .code,
        0);
    COMPARE_IMAGES(load(at("b.tif")), load(at("a.tif")));
    QCOMPARE(load(at("c.tif")).at(3, 4), frames_[0].at(3, 4) + frames_[1].at(3, 4));

    QCOMPARE(run("mv moved in && cp in/1.png in/2.tif && cairn replay a.tif -o d.tif --report r.json").code,
             0);
    QVERIFY(json_file("r.json")["warnings"][0].toString().contains("in/2.tif has changed"));
  }

  void auto_chooses_says_why_and_keeps_given_options() {
    save_batch("sky", sky_frames(6, {.drift = 3, .clouded = 1}));
    const Outcome chosen =
        run("cp sky/4.tif sky/9.tif && cairn stack $ON sky -o a.jpg --auto --report r.json");
    QCOMPARE(chosen.code, 0);
    for (const char* words :
         {"Night sky", "aligned on the stars", "Star trails", "clouded", "duplicate", "stretched"})
      QVERIFY2(chosen.err.contains(words), qPrintable(chosen.err));
    const QJsonArray frames = json_file("r.json")["frames"].toArray();
    QVERIFY(frames[1]["used"] == false && frames[6]["used"] == false && frames[5]["transform"].isArray());
    QVERIFY(load(at("a.jpg")).at(120, 2) > 30);
    QCOMPARE(run("cairn replay a.jpg -o b.jpg && cmp a.jpg b.jpg").code, 0);

    // Neither a default that was typed nor a bright result is changed.
    save_batch("burst", photo_frames(3, 4));
    QCOMPARE(run("cairn stack burst -o d.bmp --auto --method mean --align none --normalize none && "
                 "cairn stack burst -o e.bmp && cmp d.bmp e.bmp")
                 .code,
             0);
  }

  void wrong_usage_exits_with_2_and_writes_nothing() {
    for (const char* arguments : {"",
                                  "frobnicate",
                                  "stack in",
                                  "stack -o x.tif",
                                  "stack in -o x.xyz",
                                  "stack in -o x.tif --method best",
                                  "stack in -o x.tif --then erode",
                                  "stack in -o x.tif --then erode:1001",
                                  "stack in -o x.png --depth 32f",
                                  "stack in -o x.jpg --quality 0",
                                  "stack in -o x.tif --memory 512",
                                  "stack in -o x.tif --device gpu",
                                  "stack in -o x.tif --unknown",
                                  "stack in -o x.tif --report x.png",
                                  "grey in -o x.png",
                                  "morph erode in -o x",
                                  "morph erode in -o x --radius -1",
                                  "morph erode in -o x --radius 1001",
                                  "morph erode in -o x --radius 2.5",
                                  "morph melt in -o x --radius 1"}) {
      const Outcome outcome = run(QString("cairn ") + arguments);
      QVERIFY2(outcome.code == 2 && outcome.err.startsWith("error: "), arguments);
    }
    QCOMPARE(count_entries(folder_->path()), 1);
  }

  void a_damaged_frame_exits_with_1_unless_skipped() {
    write_file(at("in/5.jpg"), "random bytes under an image's name");
    const Outcome stopped = run("cairn stack $ON in -o out.tif --report r.json");
    QCOMPARE(stopped.code, 1);
    QVERIFY(stopped.err.contains("in/5.jpg") && !fs::exists(at("out.tif")));
    QVERIFY(json_file("r.json").value("frames")[2]["reason"].isString());

    const Outcome skipped = run("cairn stack $ON in -o out.tif --skip-bad --depth 8");
    QCOMPARE(skipped.code, 0);
    QVERIFY(skipped.err.startsWith("warning: Left out in/5.jpg"));
    COMPARE_IMAGES(load(at("out.tif")), reference_stack(frames_, StackMethod::mean, SampleType::u8));
  }

  void a_report_is_never_stale_and_replaces_only_json() {
    QCOMPARE(run("cairn stack in -o out.tif --report in/notes.txt").code, 1);
    QCOMPARE(read_file(at("in/notes.txt")), "not an image");
    QCOMPARE(
        run("cairn stack in -o out.tif --report r.json; mkdir no; cairn stack no -o 2.tif --report r.json")
            .code,
        1);
    QVERIFY(json_file("r.json").value("error").isString());
  }

  void a_reference_of_several_frames_is_said_to_mean_its_first() {
    const Frames pages = photo_frames(2, 0);
    save_pages(at("pages.tif"), {2, 1}, pages);
    const auto outcome = run("cairn stack pages.tif -o out.tif --normalize offset --reference pages.tif");
    QCOMPARE(outcome.code, 0);
    QVERIFY(outcome.err.contains("has 2 frames, and --reference takes the first"));
  }

  void a_missing_device_exits_with_3() {
    QCOMPARE(run("CUDA_VISIBLE_DEVICES= cairn stack in -o out.tif --device cuda").code, 3);
    QCOMPARE(run("cairn selftest --device cuda:99").code, 3);
    QVERIFY(!fs::exists(at("out.tif")));
    const QJsonDocument listed =
        QJsonDocument::fromJson(run("CUDA_VISIBLE_DEVICES= cairn devices --json").out.toUtf8());
    QCOMPARE(listed["cuda"]["available"], false);
    QVERIFY(!listed["cuda"]["reason"].toString().isEmpty());
  }

  void the_device_is_listed_and_passes_its_self_test() {
    const QJsonDocument listed = QJsonDocument::fromJson(run("cairn devices --json").out.toUtf8());
    QCOMPARE(listed["devices"][device_ == "cpu" ? 0 : 1]["id"], device_);
    QVERIFY(listed["devices"][device_ == "cpu" ? 0 : 1]["free_memory"].toDouble() > 0);
    QVERIFY(run("cairn selftest $ON").out.contains(QRegularExpression("^" + device_ + ".*passed")));
  }

  void a_failed_save_loses_nothing() {
    write_file(at("old.tif"), "precious");
    const Outcome outcome = run("ulimit -f 4; cairn stack in -o old.tif --overwrite");
    QCOMPARE(outcome.code, 1);
    QVERIFY(outcome.err.contains("old.tif"));
    QCOMPARE(read_file(at("old.tif")), "precious");
    QCOMPARE(count_entries(folder_->path()), 2);
  }

  void an_interrupt_exits_with_130_and_leaves_no_file() {
    save_image(at("in/big.tif"), constant_image({1500, 1500, 1, SampleType::f32}, 1));
    write_file(at("in/bad.png"), "its warning shows that the job has started");
    QProcess process;
    start(process, "exec cairn stack in/bad.png $(yes in/big.tif | head -n 3000) --skip-bad -o out.tif $ON");
    process.setReadChannel(QProcess::StandardError);
    QVERIFY(process.waitForReadyRead(-1));
    QVERIFY(send_signal(process.processId(), SIGINT));
    process.waitForFinished(-1);
    QCOMPARE(process.exitCode(), 130);
    QCOMPARE(count_entries(folder_->path()), 1);
  }

  void awkward_names_stay_names() {
    fs::rename(at("in"), at("[Ha]"));
    fs::rename(at("[Ha]/1.png"), at("[Ha]/caf\xE9 星 \"🌙\".png"));
    QCOMPARE(
        run("cairn stack '[Ha]' -o 'é, 1.tif' --report r.json && mv '[Ha]' grey && cairn stack grey -o 2.tif")
            .code,
        0);
    QVERIFY(json_file("r.json").value("frames")[2]["path"].toString().endsWith("星 \"🌙\".png"));
    QCOMPARE(json_file("r.json").value("frames")[2]["path_escaped"], "./[Ha]/caf\\xE9 星 \"🌙\".png");
    QVERIFY(json_file("r.json").value("frames")[0]["path_escaped"].isUndefined());
    QCOMPARE(run("cairn grey grey '--output=[out]' && test -e '[out]/2.tif' && rm -r '[out]'").code, 0);
    COMPARE_IMAGES(load(at("é, 1.tif")), load(at("2.tif")));
    fs::remove_all(at("grey"));  // Qt cannot name a file that is not UTF-8.
  }

  void thousands_of_frames_need_few_open_files() {
    fs::create_directory(at("many"));
    const Image frame = random_image({32, 32, 1, SampleType::u16}, 1);
    save_image(at("frame.tif"), frame);
    for (int i = 0; i < 5000; ++i)
      fs::create_hard_link(at("frame.tif"), at("many") / (std::to_string(i) + ".tif"));
    QCOMPARE(run("ulimit -n 256; cairn stack $ON many -o out.tif").code, 0);
    COMPARE_IMAGES(load(at("out.tif")), frame);
  }

  void stacking_the_sample_lowers_its_noise() {
    QCOMPARE(run("cairn sample sample && cairn stack $ON sample -o out.png --depth 8").code, 0);
    const auto roughness = [](const Image& image) {
      double total = 0;
      for (int x = 0; x < 500; ++x) total += std::abs(image.at(x, 400, 1) - image.at(x + 1, 400, 1));
      return total;
    };
    QVERIFY(roughness(load(at("out.png"))) < roughness(load(at("sample/night-01.png"))) / 2.5);
    QCOMPARE(run("cairn sample sample").code, 1);
  }

  void info_describes_good_files_and_names_bad_ones() {
    const Outcome outcome = run("cairn info in/2.tif in/notes.txt --json");
    QCOMPARE(outcome.code, 1);
    const QJsonDocument described = QJsonDocument::fromJson(outcome.out.toUtf8());
    QCOMPARE(described["files"][0]["width"], 45);
    QVERIFY(described["files"][1]["error"].isString());
    QVERIFY(run("cairn info in/1.png").out.contains("PNG"));
  }

  void values_and_extensions_take_any_case_and_stray_spaces() {
    const Outcome outcome = run(R"(set -e
        cairn stack in -o a.tif --method sigma --sigma 1,2.5 --then open:2:disc --keep-best 70 --debayer none --along z
        cairn stack in -o b.TIF --method SIGMA --sigma '+1, 2.5' --then 'OPEN: 2:Disk' --keep-best '70 %' \
          --debayer None --device CPU --memory '2 GB' --along Z --save-recipe r.CAIRN
        cmp a.tif b.TIF)");
    QVERIFY2(outcome.code == 0, qPrintable(outcome.out + outcome.err));
  }

  void completion_offers_the_written_formats_and_is_plain_text() {
    const Outcome outcome = run("cairn --completion");
    QVERIFY2(outcome.out.contains(R"(--format) words="tif fits png jpg bmp xisf")"), qPrintable(outcome.out));
    QVERIFY(std::ranges::all_of(outcome.out,
                                [](QChar one) { return one == '\n' || (one >= ' ' && one <= '~'); }));
  }

  void sizes_are_read_as_people_type_them() {
    for (const char* text : {"2g", "2 GB", "2GiB", "2048m", "2147483648"})
      QCOMPARE(size_of(text), std::int64_t{2} << 30);
    QCOMPARE(size_of("1.5G"), std::int64_t{3} << 29);
    for (const char* text : {"", "G", "-1G", "0M", "1,5G", "2GX", "nan", "inf G", "9999999T"}) {
      QVERIFY_THROWS_EXCEPTION(UsageError, size_of(text));
    }
  }
};

CAIRN_SUITE(CommandLineTest, QCoreApplication)
#include "command_line_test.moc"
