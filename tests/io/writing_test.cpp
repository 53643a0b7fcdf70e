#include <QScopeGuard>
#include <cmath>

#include "core/io/carry_over.hpp"
#include "core/io/develop.hpp"
#include "core/io/writer.hpp"
#include "core/platform/terminal.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"
#include "tests/support/system.hpp"

using namespace cairn;
using namespace cairn::test;
using namespace std::string_literals;
namespace fs = std::filesystem;

namespace {

constexpr std::array kNames{"a.tif", "a.fits", "a.png", "a.jpg", "a.bmp"};
const SaveOptions kReplace{.overwrite = true};
using Names = std::vector<std::string>;

bool holds(const std::string& name, SampleType type) {
  return type <= deepest_type(output_format(name).value_or(FileFormat::bmp));
}

std::shared_ptr<const Image> shared(Image image) {
  return std::make_shared<Image>(std::move(image));
}

/// A FITS card's value, taken straight from the file's bytes; empty if there is no such card.
std::string card_value(const Path& path, std::string key) {
  const std::string file = read_file(path);
  key.resize(8, ' ');
  for (std::size_t at = 0; file.compare(at, 4, "END ") != 0; at += 80) {
    if (file.compare(at, 8, key) != 0) continue;
    return QString::fromStdString(file.substr(at + 10, 70))
        .section('/', 0, 0)
        .remove('\'')
        .trimmed()
        .toStdString();
  }
  return {};
}

}  // namespace

class WritingTest : public QObject {
  Q_OBJECT

 private slots:
  void lossless_formats_give_back_every_bit() {
    Files files;
    for (const std::string name : {"a.tif", "a.fits", "a.png", "a.bmp"}) {
      for (const SampleType type : kAllTypes) {
        for (const int channels : {1, 3}) {
          if (!holds(name, type)) continue;
          const Image image = random_image({67, 41, channels, type}, 1);
          save_image(files / name, image, kReplace);
          COMPARE_IMAGES_IN(files.read(name), image, name);
        }
      }
    }
  }

  void libtiff_reads_float_rgb_exactly() {
    const Files files;
    const Image image = random_image({67, 41, 3, f32}, 1);
    save_image(files / "a.tif", image);
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen((files / "a.tif").string().c_str(), "r"),
                                                      TIFFClose);
    std::string pixels(image.shape().bytes(), 0);
    for (int y = 0; y < 41; ++y) QCOMPARE(TIFFReadScanline(tiff.get(), &pixels[y * 67 * 12], y), 1);
    QVERIFY(pixels == interleaved(image));
  }

  void jpeg_follows_the_quality() {
    Files files;
    const Image image = random_image({64, 48, 3, u8}, 1);
    save_image(files / "fine.jpg", image, {.jpeg_quality = 100});
    save_image(files / "coarse.jpeg", image, {.jpeg_quality = 20});
    QVERIFY(largest_difference(files.read("fine.jpg"), image) <= 4);
    QVERIFY(fs::file_size(files / "coarse.jpeg") * 4 < fs::file_size(files / "fine.jpg"));
  }

  void missing_pixels_stay_missing() {
    Files files;
    for (const std::string name : {"a.tif", "a.fits", "a.png", "a.bmp"}) {
      for (const SampleType type : kAllTypes) {
        if (!holds(name, type)) continue;
        // Both ends of the range are in use, so neither can stand for a missing pixel.
        Image image = image_of({3, 1, 3, type}, {0, 0, 1, 2, 0, opaque_value(type), 5, 0, 6});
        if (type == f32) {
          set_sample(image, 1, 0, 2, NAN);
        } else {
          image.add_alpha();
          std::fill_n(image.alpha_bytes() + sample_bytes(type), sample_bytes(type), std::byte{0});
        }
        save_image(files / name, image, kReplace);
        COMPARE_IMAGES_IN(files.read(name), image, name);
      }
    }
  }

  void jpeg_shows_missing_pixels_black_and_says_so() {
    Files files;
    Image image = constant_image({16, 8, 1, u8}, 200);
    image.add_alpha();
    std::ranges::fill(image.alpha<std::uint8_t>().first(64), 0);
    std::string warning;
    save_image(files / "a.jpg", image, {}, [&](const std::string& text) { warning = text; });
    QVERIFY(files.read("a.jpg").at(0, 0) < 5);
    QVERIFY(files.read("a.jpg").at(0, 7) > 195);
    VERIFY_CONTAINS(warning, "black");
  }

  void fits_finds_a_blank_value_or_widens() {
    Files files;
    Image full = random_image({100, 100, 1, u8}, 1);
    full.add_alpha();
    full.alpha<std::uint8_t>()[0] = 0;
    save_image(files / "full.fits", full);
    const Image wide = files.read("full.fits");
    QVERIFY(std::isnan(wide.at(0, 0)));
    QCOMPARE(wide.at(7, 9), full.at(7, 9));
    QCOMPARE(wide.metadata.full_scale, 255.0);

    const auto frames = [](std::int64_t frame) {
      Image image = constant_image({2, 1, 1, u16}, static_cast<double>(frame));
      if (frame == 1) image.add_alpha();
      if (frame == 1) image.alpha<std::uint16_t>()[0] = 0;
      return shared(std::move(image));
    };
    save_frames(files / "late.fits", {3, 1}, frames, {}, {}, {});
    for (int frame = 0; frame < 3; ++frame)
      QCOMPARE(has_missing_samples(files.read("late.fits", frame)), frame == 1);
  }

  void stacks_keep_their_axes_channels_and_pixel_size() {
    Files files;
    for (const std::string name : {"a.tif", "a.fits"}) {
      for (const Axes axes : {Axes{1, 1}, Axes{3, 1}, Axes{1, 3}, Axes{2, 3}}) {
        for (int kind = 0; kind < 30; ++kind) {
          const int channels = std::array{1, 2, 3, 3, 5}[kind / 3 % 5];
          const bool separate = channels > 1 && kind / 3 % 5 != 2;
          const auto frames = [&](std::int64_t frame) {
            Image image = random_image({5, 3, channels, kAllTypes[kind % 3]}, frame);
            if (kind >= 15 && name == "a.tif") punch_holes(image, 0.5, frame);
            image.metadata.separate_channels = separate;
            image.metadata.pixel_size = PixelSize{0.125, 0.25, 0.4, "µm"};
            image.metadata.frame_interval_seconds = 1.5;
            return shared(std::move(image));
          };
          save_frames(files / name, axes, frames, kReplace, {}, {});
          const FileInfo info = files.info(name);
          QCOMPARE(info.axes, axes);
          QCOMPARE(info.metadata.pixel_size, frames(0)->metadata.pixel_size);
          QCOMPARE(info.metadata.frame_interval_seconds, 1.5);
          if (channels == 3) QCOMPARE(info.metadata.separate_channels, separate);
          for (int frame = 0; frame < axes.frames(); ++frame) {
            COMPARE_IMAGES_IN(files.read(name, frame), *frames(frame), name + std::to_string(kind));
          }
        }
      }
    }
  }

  void each_file_says_how_it_was_made() {
    Files files;
    const std::string awkward = " <b>'Zoë' \"星\" caf\xE9 \\x41 100%\r\n\0\nslices=9 ]]> &"s;
    for (const char* name : kNames) {
      for (const std::string& history : {"median of 21 frames"s, awkward, awkward + " "}) {
        Image image = smooth_image({8, 8, 3, u8});
        image.metadata.history = history;
        while (image.metadata.recipe.size() < 150'000) image.metadata.recipe += history;
        image.metadata.frame_count = 21;
        image.metadata.exposure_seconds = 126.5;
        image.metadata.pixel_size = PixelSize{1, 1, 0, "mm"};
        save_image(files / name, image, kReplace);
        const Metadata saved = files.info(name).metadata;
        QCOMPARE(saved.history, history);
        QVERIFY2(saved.recipe == image.metadata.recipe, name);
        QCOMPARE(saved.frame_count, std::int64_t{21});
        QCOMPARE(saved.exposure_seconds, 126.5);
        if (history[0] == 'm') VERIFY_CONTAINS(read_file(files / name), history);
      }
    }
  }

  void only_float_files_that_cairn_wrote_last_have_a_full_scale() {
    Files files;
    for (const std::string name : {"a.tif", "a.fits"}) {
      for (const SampleType type : {u16, f32}) {
        Image image = random_image({4, 4, 1, type}, 1);
        image.metadata.full_scale = 4095.5;
        save_image(files / name, image, kReplace);
        QCOMPARE(files.info(name).metadata.full_scale,
                 type == f32 ? image.metadata.full_scale : std::nullopt);
      }
      std::string edited = read_file(files / name);
      edited.replace(edited.find("Cairn "), 5, "Other");
      QVERIFY(!files.info(files.put(name, edited)).metadata.full_scale);
    }
  }

  void exif_and_profile_are_carried_but_not_what_is_stale() {
    Files files;
    Image image =
        files.read(files.put("source.jpg", jpeg_of(smooth_image({24, 16, 3, u8}), {.exif = exif_block(6)})));
    image.metadata.icc_profile = gamma_profile(1.8);
    Image grey = smooth_image({24, 16, 1, u8});
    grey.metadata = image.metadata;
    for (const std::string name : {"a.tif", "a.png", "a.jpg", "a.bmp"}) {
      save_image(files / name, image);
      const Image saved = files.read(name);
      QVERIFY(largest_difference(saved, image) <= 6);
      QCOMPARE(saved.metadata.icc_profile, image.metadata.icc_profile);
      if (name != "a.bmp") QCOMPARE(saved.metadata.camera, "Acme One");
      if (name != "a.bmp") QCOMPARE(saved.metadata.gain, 800.0);
      QCOMPARE(read_file(files / name).find("NOTE"), std::string::npos);
      save_image(files / name, grey, kReplace);
      QCOMPARE(read_file(files / name).find("acsp"), std::string::npos);
    }
  }

  void fits_to_fits_keeps_the_stored_rows_and_the_cards_that_hold() {
    Files files;
    const Path out = files / "out.fits";
    for (const std::string order : {"", "TOP-DOWN"}) {
      const std::string source =
          fits_of(random_image({8, 6, 1, u16}, 1),
                  {"ROWORDER='" + order + "'", "BAYERPAT='RGGB'", "XBAYROFF=1", "OBJECT='M 27'",
                   "CHECKSUM='abc'", "DATASUM='1'", "EXPTIME=6.", "CRPIX1=4.5", "CRPIX2=3"});
      Image image = files.read(files.put("in.fits", source));
      image.metadata.frame_count = 5;
      image.metadata.exposure_seconds = 30;
      save_image(out, image, kReplace);
      const std::string saved = read_file(out);
      QVERIFY(saved.ends_with(source.substr(2880)));
      Names values;
      for (const char* key : {"ROWORDER", "BAYERPAT", "XBAYROFF", "OBJECT", "CHECKSUM", "DATASUM", "EXPTIME",
                              "LIVETIME", "NCOMBINE"}) {
        values.push_back(card_value(out, key));
      }
      QCOMPARE(values,
               (Names{order.empty() ? "BOTTOM-UP" : order, "RGGB", "1", "M 27", "", "", "6.", "30.0", "5"}));

      Image grey = constant_image({5, 3, 1, u16}, 1);
      grey.metadata = developed_metadata(image.shape(), image.metadata, Debayer::automatic);
      crop_metadata(grey.metadata, image.shape(), {3, 1, 5, 3});
      save_image(out, grey, kReplace);
      QCOMPARE(card_value(out, "BAYERPAT") + card_value(out, "XBAYROFF"), "");
      QCOMPARE(card_value(out, "CRPIX1"), "1.5");
      QCOMPARE(card_value(out, "CRPIX2"), order.empty() ? "1.0" : "2.0");
    }
  }

  void what_cannot_be_saved_is_refused_beforehand() {
    const Files files;
    const auto refusal = [&](const char* name, const Shape& shape = {4, 4, 1, u8}, const Axes& axes = {}) {
      return cause_of([&] { check_can_save(files / name, shape, axes, {}); });
    };
    files.put("old.tif", "old");
    fs::create_directory(files / "folder.tif");
    QCOMPARE(refusal("a.TIFF"), "");
    QCOMPARE(refusal("old.tif"), "the file already exists");
    QCOMPARE(refusal("absent/a.tif"), "its folder does not exist");
    VERIFY_CONTAINS(refusal("folder.tif"), "a folder");
    VERIFY_CONTAINS(refusal("a.gif"), "format that Cairn writes");
    QCOMPARE(refusal("a.png", {4, 4, 2, u8}), "PNG cannot hold 2 channels");
    QCOMPARE(refusal("a.png", {4, 4, 1, u8}, {2, 3}), "PNG cannot hold 6 frames");
    VERIFY_CONTAINS(refusal("a.jpg", {70'000, 4, 1, u8}), "65500 pixels a side");
    QCOMPARE(cause_of([&] {
               save_image(files / "a.jpg", constant_image({4, 4, 1, u16}, 300));
             }),
             "JPEG cannot hold 16-bit samples");
    QCOMPARE(files.names(), (Names{"folder.tif", "old.tif"}));
  }

  void a_disk_that_fills_at_any_point_loses_nothing() {
    SKIP_ON_WINDOWS("Windows cannot limit a file's size");
    const Image image = random_image({200, 150, 3, u8}, 1);
    platform::survive_file_size_limit();
    for (const char* name : kNames) {
      const Files files;
      save_image(files / name, image);
      const auto size = static_cast<std::int64_t>(fs::file_size(files / name));
      files.put(name, "old");
      for (const std::int64_t room : {std::int64_t{0}, std::int64_t{9}, size / 2, size - 100, size - 1}) {
        const std::string cause = cause_of([&] {
          const Limit limit(Limit::file_size, room);
          save_image(files / name, image, kReplace);
        });
        VERIFY_CONTAINS(cause, "too large for this drive");
        QCOMPARE(files.names(), Names{name});
        QCOMPARE(read_file(files / name), "old");
      }
    }
  }

  void a_save_that_stops_midway_leaves_nothing() {
    const Files files;
    std::stop_source stop;
    const auto growing = [](std::int64_t frame) { return shared(constant_image({4 + frame, 4, 1, u8}, 0)); };
    VERIFY_CONTAINS(cause_of([&] {
                      save_frames(files / "a.tif", {2, 1}, growing, {}, {}, {});
                    }),
                    "frame 2 is 5 × 4");
    const auto cancelling = [&](std::int64_t frame) {
      if (frame == 1) stop.request_stop();
      return growing(0);
    };
    QVERIFY_THROWS_EXCEPTION(Cancelled,
                             save_frames(files / "a.fits", {2, 1}, cancelling, {}, {}, stop.get_token()));
    QCOMPARE(files.names(), Names{});
  }

  void a_file_that_appears_during_the_save_is_not_replaced() {
    const Files files;
    const auto frames = [&](std::int64_t frame) {
      if (frame == 1) save_text(files / "a.tif", "first");
      return shared(constant_image({4, 4, 1, u8}, 0));
    };
    QCOMPARE(cause_of([&] {
               save_frames(files / "a.tif", {2, 1}, frames, {}, {}, {});
             }),
             "the file already exists");
    QCOMPARE(read_file(files / "a.tif"), "first");
    QCOMPARE(files.names(), Names{"a.tif"});
  }

  void a_kill_leaves_a_hidden_file_that_the_next_save_removes() {
    SKIP_ON_WINDOWS("it leaves none there, which the suite windows holds");
    const Files files;
    files.put("a.tif", "old");
    run_until_killed([&](const std::function<void()>& kill) {
      const auto frames = [&](std::int64_t frame) {
        if (frame == 1) kill();
        return shared(constant_image({4, 4, 1, u8}, 0));
      };
      save_frames(files / "a.tif", {2, 1}, frames, kReplace, {}, {});
    });
    QCOMPARE(files.names(), (Names{".cairn-0.part", "a.tif"}));
    QCOMPARE(read_file(files / "a.tif"), "old");
    save_text(files / "b.txt", "text");
    QCOMPARE(files.names(), (Names{"a.tif", "b.txt"}));
  }

  void replacing_keeps_links_and_permissions() {
    SKIP_ON_WINDOWS("GCC's library makes no symbolic links on Windows");
    const Files files;
    constexpr auto kPrivate = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(files.put("real.txt", "old"), kPrivate);
    fs::create_symlink("real.txt", files / "link.txt");
    save_text(files / "link.txt", "new");
    QCOMPARE(read_file(files / "real.txt"), "new");
    QVERIFY(fs::is_symlink(files / "link.txt"));
    QVERIFY(fs::status(files / "real.txt").permissions() == kPrivate);
  }
};

CAIRN_SUITE(WritingTest, QCoreApplication)
#include "writing_test.moc"
