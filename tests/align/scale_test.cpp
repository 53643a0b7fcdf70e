// Photographs that differ in scale.

#include <cmath>
#include <string>

#include "core/align/align.hpp"
#include "tests/align/views.hpp"
#include "tests/support/suite.hpp"

using namespace cairn;
using namespace cairn::align;
using namespace cairn::test;

namespace {

/// The view in which things are `size` times as large.
View zoomed(View view, double size, double degrees) {
  view.to_scene = moved(view, 7.3, -4.1, degrees, 1 / size);
  ++view.seed;
  return view;
}

/// The error at the corners of the closer view, which both frames show, in pixels of the wider one.
double zoom_error(const Sketch& reference, const Image& frame, const View& view, double size) {
  const auto found = match_frames(reference, sketch_frame(frame), Alignment::features).transform;
  if (!found) return INFINITY;
  return size >= 1 ? corner_error(*found, view.to_scene, view)
                   : corner_error(found->inverse(), view.to_scene.inverse(), view);
}

void verify_zoom(const Sketch& reference, int scene, const View& still, double size, double degrees) {
  const View view = zoomed(still, size, degrees);
  const double error = zoom_error(reference, draw_picture(scene, view), view, size);
  QVERIFY2(error < 0.05, qPrintable(QString("%1 px at size %2 and %3°").arg(error).arg(size).arg(degrees)));
}

}  // namespace

class ScaleTest : public QObject {
  Q_OBJECT

 private slots:
  void pictures_match_from_half_to_twice_the_size() {
    int scene = 0;
    for (const double degrees : {0, 33, 160}) {
      const Sketch reference = sketch_frame(draw_picture(++scene, {}));
      for (const double size : {0.5, 0.6, 0.75, 1.4, 1.7, 2.0})
        verify_zoom(reference, scene, {}, size, degrees);
    }
  }

  void large_pictures_do_too() {
    const View large{.width = 2600, .height = 1700};
    const Sketch reference = sketch_frame(draw_picture(4, large));
    verify_zoom(reference, 4, large, 0.5, 70);
    verify_zoom(reference, 4, large, 2, -20);
  }

  void a_bright_subject_does_not_take_all_the_keypoints() {
    for (const double size : {0.6, 1.0, 1.7}) {
      const View view = zoomed({}, size, 45);
      Image frame = draw_picture(5, view, 0.4);
      add_subject(frame, 0.3, 100);
      const double error = zoom_error(sketch_frame(draw_picture(5, {}, 0.4)), frame, view, size);
      QVERIFY2(error < 0.1, std::to_string(error).c_str());
    }
  }

  void a_third_and_three_times_the_size_are_refused() {
    const Sketch reference = sketch_frame(draw_picture(1, {}));
    for (const double size : {1 / 3.0, 3.0}) {
      const Sketch frame = sketch_frame(draw_picture(1, zoomed({}, size, 0)));
      QVERIFY(!match_frames(reference, frame, Alignment::features).transform);
    }
  }

  void other_scenes_are_refused_at_any_size() {
    for (const View& still : {View{}, View{.width = 160, .height = 120}}) {
      const Sketch reference = sketch_frame(draw_picture(1, still));
      int scene = 1;
      for (const double size : {0.5, 0.6, 0.75, 1.4, 1.7, 2.0}) {
        const Sketch frame = sketch_frame(draw_picture(++scene, zoomed(still, size, 20)));
        QVERIFY(!match_frames(reference, frame, Alignment::features).transform);
      }
    }
  }

  void frames_that_share_only_hot_pixels_are_refused() {
    for (const int count : {100, 3000}) {
      const auto sketch = [&](int seed) {
        Image frame = draw_picture(1, {.seed = seed}, 0);
        add_hot_pixels(frame, count);
        return sketch_frame(frame);
      };
      QVERIFY(!match_frames(sketch(1), sketch(2), Alignment::features).transform);
    }
  }
};

CAIRN_SUITE(ScaleTest, QCoreApplication)
#include "scale_test.moc"
