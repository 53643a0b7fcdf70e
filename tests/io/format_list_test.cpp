// Holds every listed format to what it says of itself, so that a new one is tested without a line here.

#include <set>

#include "core/io/formats/formats.hpp"
#include "core/io/inputs.hpp"
#include "core/io/text.hpp"
#include "tests/io/fixtures.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::test;

class FormatListTest : public QObject {
  Q_OBJECT
  Files files;

  static void add_written_formats() {
    QTest::addColumn<FileFormat>("format");
    for (const FileFormat format : written_formats()) QTest::newRow(format_name(format)) << format;
  }
  static std::string remedy_of(const std::function<void()>& action) {
    try {
      action();
    } catch (const FileError& error) {
      return error.remedy();
    }
    return {};
  }

 private slots:
  void no_extension_or_number_is_taken_twice() {
    std::set<std::string_view> taken;
    for (const io::Format* format : io::kFormats) {
      for (const std::string_view extension : io::split(format->extensions, ' ')) {
        QVERIFY2(taken.insert(extension).second, format->name);
        QVERIFY2(has_image_extension("a." + io::upper_case(extension)), format->name);
      }
      if (format->writing) QCOMPARE(&io::format_of(format->writing->traits.id), format);
    }
    QVERIFY(has_image_extension("a.heic") && !has_image_extension("a.txt") && !has_image_extension("tif"));
  }

  void what_is_written_is_found_and_recognised_data() { add_written_formats(); }
  void what_is_written_is_found_and_recognised() {
    QFETCH(FileFormat, format);
    for (const std::string& extension : extensions_of(format)) {
      const Path path = files / ("found" + extension);
      QVERIFY(output_format(path) == format && has_image_extension(path));
      save_image(path, smooth_image({16, 16, 3, u8}));
      const io::SourceFile file(path);
      const std::string head = file.read_some(0, io::Format::kHeadBytes);
      for (const io::Format* other : io::kFormats)
        QVERIFY2(other->recognises(head, file) == (other == &io::format_of(format)), other->name);
    }
  }

  void a_format_keeps_what_it_says_it_keeps_data() { add_written_formats(); }
  void a_format_keeps_what_it_says_it_keeps() {
    QFETCH(FileFormat, format);
    const FormatTraits& traits = traits_of(format);
    const Path path = files / ("kept" + extensions_of(format).front());
    Image image = random_image({9, 7, traits.holds_stacks ? 5 : 3, traits.deepest}, 1);
    image.metadata.recipe = "a recipe";
    save_image(path, image);
    const Image read = files.read(path);
    QVERIFY(read.shape() == image.shape());
    QCOMPARE(difference(read, image).empty(), !traits.lossy);
    if (traits.carries_recipe) QCOMPARE(read.metadata.recipe, "a recipe");
  }

  void a_format_refuses_what_is_beyond_its_limits_data() { add_written_formats(); }
  void a_format_refuses_what_is_beyond_its_limits() {
    QFETCH(FileFormat, format);
    const FormatTraits& traits = traits_of(format);
    const auto takes = [&](const Shape& shape, const Axes& axes = {}) {
      return cause_of(
                 [&] { check_can_save(files / ("limit" + extensions_of(format).front()), shape, axes, {}); })
          .empty();
    };
    for (const SampleType type : kAllTypes) QCOMPARE(takes({4, 4, 1, type}), type <= traits.deepest);
    QVERIFY(takes({traits.longest_side, 1}) && !takes({1, traits.longest_side + 1}));
    QCOMPARE(takes({4, 4}, {2, 1}), traits.holds_stacks);
    QCOMPARE(takes({4, 4, 2}), traits.holds_stacks);
    const std::int64_t rows = 20'000 * traits.most_gigapixels.value_or(1);
    QVERIFY(takes({50'000, rows}));
    QCOMPARE(takes({50'000, rows + 1}), !traits.most_gigapixels);
  }

  void the_released_formats_keep_their_traits() {
    using enum FileFormat;
    for (const FileFormat format : {tiff, fits, png, jpeg, bmp}) {
      const FormatTraits& traits = traits_of(format);
      QCOMPARE(traits.for_measurements, format == tiff || format == fits);
      QCOMPARE(traits.carries_recipe, format != bmp);
      QCOMPARE(traits.most_gigapixels.has_value(), format == bmp);
    }
  }

  void messages_name_the_formats() {
    QCOMPARE(io::listed({"a"}, "or"), "a");
    QCOMPARE(io::listed({"a", "b", "c"}, "or"), "a, b or c");
    const std::string unwritten = remedy_of([&] { check_can_save(files / "a.txt", {1, 1}, {}, {}); });
    const std::string shallow = remedy_of([&] { check_can_save(files / "a.png", {1, 1, 1, f32}, {}, {}); });
    const std::string unread = remedy_of([&] { open_image(files.put("words", "no image")); });
    QVERIFY(unwritten.starts_with("End it in .tif, .fits, .png, .jpg") &&
            shallow.starts_with("Save as TIFF"));
    QVERIFY(unread.starts_with("Cairn reads TIFF, FITS, PNG") &&
            unread.find(", camera RAW, XISF, HEIC, AVIF, video") != std::string::npos);
    for (const io::Format* format : io::kFormats) VERIFY_CONTAINS(unread, format->name);
    for (const FileFormat format : written_formats()) {
      VERIFY_CONTAINS(unwritten, extensions_of(format).front());
      QCOMPARE(io::contains(shallow, format_name(format)), traits_of(format).holds_stacks);
    }
  }
};

CAIRN_SUITE(FormatListTest, QCoreApplication)
#include "format_list_test.moc"
