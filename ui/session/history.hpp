#pragma once

#include <QUndoStack>

namespace cairn::ui {

class Document;

/// An undo stack, owned by `parent`, that records every change the user makes to the document.
QUndoStack* record_history(Document& document, QObject* parent);

}  // namespace cairn::ui
