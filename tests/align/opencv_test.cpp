// OpenCV is kept to one thread and one instruction set, and fails as the rest of Cairn does.

#include "core/align/opencv.hpp"
#include "tests/support/system.hpp"

#include <QCryptographicHash>
#include <QDir>
#include <QProcess>
#include <array>
#include <future>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "core/align/align.hpp"
#include "tests/align/views.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::align;
using namespace cairn::test;

namespace {

/// The bits of transforms that need phase correlation, keypoints and the solver. Empty if one is not found.
QByteArray transform_bits() {
  const View view{.width = 500, .height = 375};
  const Sketch reference = sketch_frame(draw_picture(1, view));
  QByteArray bits;
  for (const Transform& truth :
       {translation(90.3, -41.6), moved(view, 4, 9, 70, 0.6), moved(view, 0, 0, 200, 1.8)}) {
    const Sketch frame = sketch_frame(draw_picture(1, {view.width, view.height, truth, 2}));
    const auto found = match_frames(reference, frame, Alignment::features).transform;
    if (!found) return {};
    bits.append(reinterpret_cast<const char*>(found->matrix.data()), sizeof(found->matrix));
  }
  return bits.toHex();
}

/// Keypoints are whole numbers, which mostly hide a difference in rounding. A blur of floats shows any, as
/// OpenCV's AVX2 code fuses its multiplications and additions.
QByteArray blur_bits() {
  Raster raster = sketch_frame(draw_picture(1, {.width = 128, .height = 96})).levels.front().raster;
  with_opencv([&] { cv::GaussianBlur(as_mat(raster), as_mat(raster), {}, 2); });
  const QByteArrayView bytes(reinterpret_cast<const char*>(raster.values.data()),
                             std::ssize(raster.values) * qsizetype{sizeof(float)});
  return QCryptographicHash::hash(bytes, QCryptographicHash::Sha1).toHex();
}

}  // namespace

class OpenCvTest : public QObject {
  Q_OBJECT

 private slots:
  // This is first, as threads that an earlier test had started would stay and be used again.
  void it_starts_no_threads() {
    const qsizetype before = test::thread_count();
    QVERIFY(before > 0);
    QVERIFY(!transform_bits().isEmpty());
    QCOMPARE(test::thread_count(), before);
  }

  void threads_that_align_at_once_agree() {
    std::array<std::future<QByteArray>, 3> results;
    for (auto& result : results) result = std::async(std::launch::async, transform_bits);
    const QByteArray alone = transform_bits();
    QVERIFY(!alone.isEmpty());
    for (auto& result : results) QCOMPARE(result.get(), alone);
  }

  // OpenCV and glibc choose their code as a process starts, so this test runs itself again in another.
  void an_older_processor_gives_the_same_bits() {
    const QByteArray transforms = transform_bits();
    QVERIFY(!transforms.isEmpty());
    if (qEnvironmentVariableIsSet("CAIRN_EXPECTED_TRANSFORMS")) {
      QCOMPARE(transforms, qgetenv("CAIRN_EXPECTED_TRANSFORMS"));
      QCOMPARE(blur_bits(), qgetenv("CAIRN_EXPECTED_BLUR"));
      return;
    }
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("CAIRN_EXPECTED_TRANSFORMS", transforms);
    environment.insert("CAIRN_EXPECTED_BLUR", blur_bits());
    environment.insert("OPENCV_CPU_DISABLE", "SSE4.1,SSE4.2,POPCNT,FP16,AVX,FMA3,AVX2,AVX512F,AVX512-SKX");
    environment.insert("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX512F");
    QProcess older;
    older.setProcessEnvironment(environment);
    older.start(QCoreApplication::applicationFilePath(), {"opencv", QTest::currentTestFunction()});
    QVERIFY(older.waitForFinished(-1));
    const QByteArray output = older.readAllStandardOutput();
    QVERIFY2(output.contains("3 passed, 0 failed"), output.constData());
  }

  void running_out_of_memory_is_bad_alloc() {
#ifdef CAIRN_SANITIZED
    // A sanitizer ends the process when an allocation fails.
    const auto exhaust = [] { CV_Error(cv::Error::StsNoMem, "Failed to allocate"); };
#else
    const auto exhaust = [] { return cv::Mat(1 << 30, 1 << 30, CV_8U); };
#endif
    QVERIFY_THROWS_EXCEPTION(std::bad_alloc, with_opencv(exhaust));
    QVERIFY_THROWS_EXCEPTION(cv::Exception, with_opencv([] { return cv::Mat(-1, 1, CV_8U); }));
  }

  void pairs_that_do_not_determine_a_motion_are_refused_at_any_weight() {
    std::vector<Pair> line;
    line.reserve(20);
    for (int i = 0; i < 20; ++i) line.push_back({{3.1 * i, 1.7 * i}, {3.1 * i + 5, 1.7 * i - 2}});
    for (const double weight : {1e-6, 1.0, 1e3, 1e6, 1e9}) {
      const std::vector weights(line.size(), weight);
      QVERIFY(!least_squares(line, weights, Motion::affine));
      const auto similarity = least_squares(line, weights, Motion::similarity);
      QVERIFY(similarity && corner_error(*similarity, translation(5, -2), {}) < 1e-9);
    }
  }
};

CAIRN_SUITE(OpenCvTest, QCoreApplication)
#include "opencv_test.moc"
