#include "ui/models/message_log.hpp"

#include <algorithm>

#include "ui/text.hpp"
#include "ui/theme.hpp"

namespace cairn::ui {

int MessageLog::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(messages_.size());
}

QVariant MessageLog::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Message& message = messages_.at(index.row());
  if (role == Qt::DisplayRole) {
    return message.severity == Severity::note ? message.text : QString(message.text).remove(folder_prefix_);
  }
  if (role == Qt::ToolTipRole) return plain_tooltip(message.text);
  if (role != Qt::ForegroundRole) return {};
  if (message.severity == Severity::error) return theme::colours().error;
  if (message.severity == Severity::warning) return theme::colours().warning;
  return index.row() == 0 ? theme::colours().text : theme::colours().muted;
}

void MessageLog::add(Severity severity, const QString& text, const QString& topic) {
  const auto earlier = std::find_if(messages_.begin(), messages_.end(), [&](const Message& message) {
    return message.text == text || (!topic.isEmpty() && message.topic == topic);
  });
  if (earlier != messages_.end()) {
    const int row = static_cast<int>(earlier - messages_.begin());
    beginRemoveRows({}, row, row);
    messages_.erase(earlier);
    endRemoveRows();
  }
  beginInsertRows({}, 0, 0);
  messages_.push_front({severity, text, topic});
  endInsertRows();
  emit changed();
}

void MessageLog::retire(const QString& warning) {
  const auto found = std::ranges::find(messages_, warning, &Message::text);
  if (found == messages_.end()) return;
  found->severity = Severity::note;
  found->text = tr("Earlier: %1").arg(QString(warning).remove(folder_prefix_));
  const QModelIndex row = index(static_cast<int>(found - messages_.begin()));
  emit dataChanged(row, row);
  emit changed();
}

void MessageLog::clear() {
  beginResetModel();
  messages_.clear();
  endResetModel();
  emit changed();
}

void MessageLog::set_batch_folder(const std::filesystem::path& folder) {
  folder_prefix_ = folder.has_relative_path() ? display_text(folder.string()) + "/" : QString();
  if (!messages_.empty()) emit dataChanged(index(0), index(rowCount() - 1));
}

int MessageLog::count(Severity severity) const {
  return static_cast<int>(std::count_if(messages_.begin(), messages_.end(), [&](const Message& message) {
    return message.severity == severity;
  }));
}

}  // namespace cairn::ui
