#include "ui/session/history.hpp"

#include <QElapsedTimer>

#include "ui/session/document.hpp"

namespace cairn::ui {
namespace {

constexpr int kMostSteps = 200;
constexpr int kDragPauseMilliseconds = 1500;

/// Holds the document as it is on the other side of a change. Swapping, rather than replaying, also brings
/// back what Cairn chose after the change, such as the method for frames that were added.
class Step : public QUndoCommand {
 public:
  Step(Document& document, const QString& name, Document::Pace pace)
      : QUndoCommand(name), document_(document), other_(document.snapshot()), pace_(pace) {
    since_last_.start();
  }

  int id() const override { return pace_ == Document::Pace::continuous ? 1 : -1; }

  bool mergeWith(const QUndoCommand* next) override {
    return next->text() == text() && since_last_.restart() < kDragPauseMilliseconds;
  }

  void undo() override {
    document_.restore(std::exchange(other_, document_.snapshot()));
    pace_ = Document::Pace::single;
  }

  void redo() override {
    // The stack calls this on pushing, when the change is about to be made anyway.
    if (std::exchange(pushed_, true)) undo();
  }

 private:
  Document& document_;
  Document::Snapshot other_;
  Document::Pace pace_;
  QElapsedTimer since_last_;
  bool pushed_ = false;
};

}  // namespace

QUndoStack* record_history(Document& document, QObject* parent) {
  auto* stack = new QUndoStack(parent);
  stack->setUndoLimit(kMostSteps);
  QObject::connect(&document, &Document::about_to_change, stack,
                   [stack, &document](const QString& name, Document::Pace pace) {
                     stack->push(new Step(document, name, pace));
                   });
  return stack;
}

}  // namespace cairn::ui
