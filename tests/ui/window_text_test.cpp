#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QListView>
#include <QMenu>
#include <QScopeGuard>
#include <QTextDocumentFragment>
#include <QWindow>

#include "tests/support/images.hpp"
#include "tests/support/suite.hpp"
#include "tests/ui/window_rig.hpp"

using namespace cairn;
using namespace cairn::test;

namespace {

/// What a tooltip shows of its text.
QString as_tooltip(const QString& text) {
  return Qt::mightBeRichText(text) ? QTextDocumentFragment::fromHtml(text).toPlainText() : text;
}

}  // namespace

/// Users' text stays text, and their numbers stay the same numbers.
class WindowTextTest : public QObject {
  Q_OBJECT

 private slots:
  void initTestCase() { use_bare_look(); }

  void a_name_is_shown_letter_for_letter_everywhere() {
    const QString odd = kOnWindows ? "Q&A &lt; %1 %2 [] odd" : "<b>Q&A &lt; %1 %2 [*] odd";
    WindowRig rig(nullptr);
    const auto folder = rig.folder / ui::to_path(odd) / ui::to_path(odd);
    std::filesystem::create_directories(folder);
    const auto file = [&](const QString& ending) { return folder / ui::to_path(odd + ending); };
    for (const int number : {1, 2})
      save_image(file(QString::number(number) + ".tif"), random_image({20, 20, 1, SampleType::u8}, number));
    write_file(file("3.tif"), "damaged");
    write_file(file(".cairn"), "{");
    QVERIFY(rig.drop({folder}) && rig.settle());
    rig.session.document().set_reference(0);
    QVERIFY(rig.settle());
    rig.window.open({file(".cairn")});
    rig.click("discard");
    QVERIFY(rig.settle());
    rig.click("save_result");

    QStringList shown{rig.window.windowHandle()->title(), rig.find<QComboBox>("reference")->currentText()};
    for (const QWidget* widget : rig.window.findChildren<QWidget*>()) shown << as_tooltip(widget->toolTip());
    for (const QLabel* label : rig.window.findChildren<QLabel*>())
      shown << (label->textFormat() == Qt::PlainText ? label->text() : as_tooltip(label->text()));
    for (const QAction* action : rig.window.findChildren<QAction*>())
      shown << action->iconText() << as_tooltip(action->toolTip());
    for (const char* list : {"frames", "messages"}) {
      const QAbstractItemModel* model = rig.find<QListView>(list)->model();
      for (int row = 0; row < model->rowCount(); ++row) {
        const QModelIndex index = model->index(row, 0);
        shown << index.data().toString() << as_tooltip(index.data(Qt::ToolTipRole).toString());
      }
    }
    shown = shown.filter("odd");
    QVERIFY(shown.size() >= 18);
    QCOMPARE(shown.front(), odd + "* - Cairn");
    for (QString text : shown) {
      const bool shortened = text.contains("…") && odd.endsWith(text.section("…", -1));
      QVERIFY2(shortened || !text.remove(odd).contains("odd"), qPrintable(text));
    }
  }

  void a_point_or_a_comma_is_taken_under_any_locale() {
    const auto restore = qScopeGuard([usual = QLocale()] { QLocale::setDefault(usual); });
    for (const char* locale : {"de_DE", "en_US"}) {
      QLocale::setDefault(QLocale(locale));
      WindowRig rig(nullptr);
      const auto type = [&](const char* name, const char* keys) {
        auto* box = rig.find<QDoubleSpinBox>(name);
        box->selectAll();
        QTest::keyClicks(box, keys);
        QTest::keyClick(box, Qt::Key_Return);
        return box->cleanText();
      };
      QCOMPARE(type("threshold_box", "2,5"), "2.5");
      QCOMPARE(rig.session.settings().rejection.high, 2.5);
      QCOMPARE(type("threshold_box", "1.5"), "1.5");
      QCOMPARE(rig.session.settings().rejection.high, 1.5);
      type("grow_box", "2,4");
      QCOMPARE(rig.session.settings().rejection.grow, 2);
    }
  }

  void a_flood_of_warnings_hides_none() {
    WindowRig rig(nullptr);
    const auto job = [](const JobContext& context, Report& report) {
      for (int number = 0; number < 500; ++number) {
        report.frames.push_back({"/night/" + std::to_string(number) + ".fits", {}, true, {}});
        const std::filesystem::path& path = report.frames.back().path;
        context.diagnose({Concern::file, path.string() + " lost digits.", path});
        if (number == 250) context.diagnose({Concern::calibration, "The darks are too warm."});
      }
    };
    rig.session.jobs().run("Warning", {}, job, [](const ui::Outcome&) {});
    QVERIFY(rig.settle());
    QCOMPARE(rig.session.log().count(ui::Severity::warning), ui::JobRunner::kMostWarnings + 2);
    QVERIFY(rig.messages(ui::Severity::warning).contains("The darks are too warm."));
    rig.click("copy_report");
    QCOMPARE(QApplication::clipboard()->text().count("lost digits"), 500);
  }
};

CAIRN_SUITE(WindowTextTest, QApplication)
#include "window_text_test.moc"
