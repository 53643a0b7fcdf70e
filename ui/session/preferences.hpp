#pragma once

#include <QJsonObject>
#include <QTimer>

#include "core/platform/desktop.hpp"
#include "ui/base/text.hpp"
#include "ui/workers/worker.hpp"

namespace cairn::ui {

using platform::UserFolders;

/// What the window remembers from one run to the next. Not QSettings, which cannot open a folder whose name
/// is not UTF-8. A file that cannot be read counts as empty.
class Preferences : public QObject {
  Q_OBJECT

 public:
  explicit Preferences(const std::filesystem::path& folder);
  ~Preferences() override;

  QJsonValue value(const char* key) const { return values_.value(key); }
  void set(const char* key, const QJsonValue& value);
  std::filesystem::path path(const char* key) const { return decode_path(value(key).toString()); }
  void set_path(const char* key, const std::filesystem::path& path) { set(key, encode_path(path)); }
  QByteArray bytes(const char* key) const { return QByteArray::fromBase64(value(key).toString().toLatin1()); }
  void set_bytes(const char* key, const QByteArray& bytes) {
    set(key, QString::fromLatin1(bytes.toBase64()));
  }

  /// Batches and recipes, the newest first. Each is what was opened in one go.
  std::vector<Paths> recent() const;
  void add_recent(const Paths& paths);
  void clear_recent();

 signals:
  void recent_changed();
  void failed(const QString& error);

 private:
  void write_in_background();

  std::filesystem::path file_;
  QJsonObject values_;
  QJsonObject written_;
  QTimer write_soon_;
  std::unique_ptr<Worker> writer_;
};

/// "M27", "moon.cairn" or "12 files in Pictures".
QString describe_recent(const Paths& paths);

}  // namespace cairn::ui
