#include "ui/models/message_log.hpp"

#include <algorithm>

#include "ui/base/text.hpp"
#include "ui/base/theme.hpp"

namespace cairn::ui {
namespace {

constexpr int kMostMessages = 300;

}  // namespace

int MessageLog::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(messages_.size());
}

QVariant MessageLog::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Message& message = messages_.at(index.row());
  if (role == Qt::DisplayRole) {
    return message.severity == Severity::note ? message.text : without_folder(message.text);
  }
  if (role == Qt::ToolTipRole) return plain_tooltip(message.text);
  if (role != Qt::ForegroundRole) return {};
  if (message.severity == Severity::error) return theme::colours().error;
  if (message.severity == Severity::warning) return theme::colours().warning;
  return index.row() == 0 ? theme::colours().text : theme::colours().muted;
}

void MessageLog::add(Severity severity, const QString& text, const QString& topic, const QString& details) {
  const auto earlier = std::ranges::find_if(messages_, [&](const Message& message) {
    return message.text == text || (!topic.isEmpty() && message.topic == topic);
  });
  if (earlier != messages_.end()) {
    if (earlier->text == text) severity = std::max(severity, earlier->severity);
    remove(static_cast<int>(earlier - messages_.begin()));
  } else if (rowCount() == kMostMessages) {
    const auto least = std::ranges::min_element(messages_.rbegin(), messages_.rend(), {}, &Message::severity);
    remove(static_cast<int>(messages_.rend() - least) - 1);
  }
  beginInsertRows({}, 0, 0);
  messages_.push_front({severity, text, topic, details});
  endInsertRows();
  emit changed();
}

void MessageLog::retire(const QString& warning) {
  const auto row_of = [this](const QString& text) {
    return static_cast<int>(std::ranges::find(messages_, text, &Message::text) - messages_.begin());
  };
  if (row_of(warning) == rowCount()) return;
  const QString note = tr("Earlier: %1").arg(without_folder(warning));
  if (row_of(note) < rowCount()) remove(row_of(note));
  const int row = row_of(warning);
  messages_[row] = {.text = note};
  emit dataChanged(index(row), index(row));
  emit changed();
}

void MessageLog::remove(int row) {
  beginRemoveRows({}, row, row);
  messages_.erase(messages_.begin() + row);
  endRemoveRows();
}

QString MessageLog::without_folder(const QString& text) const {
  // Only where a path starts: "/mnt/night/1.tif" is not in "/night/".
  return QString(' ' + text).replace(QString(' ' + folder_prefix_), QString(" ")).mid(1);
}

void MessageLog::clear() {
  beginResetModel();
  messages_.clear();
  endResetModel();
  emit changed();
}

void MessageLog::set_batch_folder(const std::filesystem::path& folder) {
  folder_prefix_ = folder.has_relative_path() ? display_text((folder / "").string()) : QString();
  if (!messages_.empty()) emit dataChanged(index(0), index(rowCount() - 1));
}

int MessageLog::count(Severity severity) const {
  return static_cast<int>(std::count_if(messages_.begin(), messages_.end(), [&](const Message& message) {
    return message.severity == severity;
  }));
}

}  // namespace cairn::ui
