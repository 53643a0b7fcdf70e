#pragma once

#include <QAbstractListModel>
#include <deque>
#include <filesystem>

namespace cairn::ui {

enum class Severity { note, warning, error };

struct Message {
  Severity severity = Severity::note;
  QString text;
  QString topic = {};
  /// Further lines, for the report only.
  QString details = {};
};

/// What the user has been told, newest first.
class MessageLog : public QAbstractListModel {
  Q_OBJECT

 public:
  int rowCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;

  /// Replaces an earlier message with the same text or topic, so that routine news never buries an error.
  /// In a full log, the oldest of the least severe messages makes room.
  void add(Severity severity, const QString& text, const QString& topic = {}, const QString& details = {});
  /// Turns a warning that no longer holds into a note.
  void retire(const QString& warning);
  void clear();
  /// Rows name this folder's files without it. Tooltips and the report keep whole paths.
  void set_batch_folder(const std::filesystem::path& folder);

  const std::deque<Message>& messages() const { return messages_; }
  int count(Severity severity) const;

 signals:
  void changed();

 private:
  void remove(int row);
  QString without_folder(const QString& text) const;

  std::deque<Message> messages_;
  QString folder_prefix_;
};

}  // namespace cairn::ui
