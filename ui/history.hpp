#pragma once

#include <QUndoStack>

namespace cairn::ui {

class Session;

/// An undo stack, owned by `parent`, that records every change the user makes to the session.
QUndoStack* record_history(Session& session, QObject* parent);

}  // namespace cairn::ui
