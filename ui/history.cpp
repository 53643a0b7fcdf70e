#include "ui/history.hpp"

#include <QElapsedTimer>

#include "ui/session.hpp"

namespace cairn::ui {
namespace {

constexpr int kMostSteps = 200;
constexpr int kDragPauseMilliseconds = 1500;

/// Holds the session as it is on the other side of a change. Swapping, rather than replaying, also brings
/// back what Cairn chose after the change, such as the method for frames that were added.
class Step : public QUndoCommand {
 public:
  Step(Session& session, const QString& name, Session::Pace pace)
      : QUndoCommand(name), session_(session), other_(session.snapshot()), pace_(pace) {
    since_last_.start();
  }

  int id() const override { return pace_ == Session::Pace::continuous ? 1 : -1; }

  bool mergeWith(const QUndoCommand* next) override {
    return next->text() == text() && since_last_.restart() < kDragPauseMilliseconds;
  }

  void undo() override {
    session_.restore(std::exchange(other_, session_.snapshot()));
    pace_ = Session::Pace::single;
  }

  void redo() override {
    // The stack calls this on pushing, when the change is about to be made anyway.
    if (std::exchange(pushed_, true)) undo();
  }

 private:
  Session& session_;
  Session::Snapshot other_;
  Session::Pace pace_;
  QElapsedTimer since_last_;
  bool pushed_ = false;
};

}  // namespace

QUndoStack* record_history(Session& session, QObject* parent) {
  auto* stack = new QUndoStack(parent);
  stack->setUndoLimit(kMostSteps);
  QObject::connect(&session, &Session::about_to_change, stack,
                   [stack, &session](const QString& name, Session::Pace pace) {
                     stack->push(new Step(session, name, pace));
                   });
  return stack;
}

}  // namespace cairn::ui
