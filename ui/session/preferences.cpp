#include "ui/session/preferences.hpp"

#include <QJsonArray>
#include <QJsonDocument>
#include <fstream>

#include "core/io/writer.hpp"
#include "core/platform/paths.hpp"

namespace cairn::ui {
namespace {

constexpr int kMostRecent = 10;
constexpr std::size_t kMostPathsInOne = 300;

void write_preferences(const std::filesystem::path& file, const QJsonObject& values) {
  std::error_code told_by_saving;
  std::filesystem::create_directories(file.parent_path(), told_by_saving);
  save_text(file, QJsonDocument(values).toJson().toStdString());
}

}  // namespace

Preferences::Preferences(const std::filesystem::path& folder) {
  if (folder.empty()) return;
  file_ = folder / "window.json";
  std::error_code ignored;
  if (std::filesystem::is_regular_file(file_, ignored)) {
    std::string text;
    std::ifstream stream(file_);
    std::getline(stream, text, '\0');
    values_ = written_ = QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
  }
  writer_ = std::make_unique<Worker>();
  write_soon_.setSingleShot(true);
  write_soon_.setInterval(500);
  connect(&write_soon_, &QTimer::timeout, this, &Preferences::write_in_background);
}

Preferences::~Preferences() {
  writer_.reset();
  if (file_.empty() || values_ == written_) return;
  try {
    write_preferences(file_, values_);
  } catch (const std::exception& error) {
    qWarning("The preferences were not saved: %s", error.what());
  }
}

void Preferences::set(const char* key, const QJsonValue& value) {
  values_.insert(key, value);
  if (writer_) write_soon_.start();
}

void Preferences::write_in_background() {
  if (values_ == written_) return;
  writer_->post([file = file_, values = values_](const std::stop_token&) { write_preferences(file, values); },
                [this, values = values_](const Outcome& outcome) {
                  if (outcome.succeeded()) written_ = values;
                  if (!outcome.error.isEmpty())
                    emit failed(tr("The preferences were not saved. %1").arg(outcome.error));
                });
}

std::vector<Paths> Preferences::recent() const {
  std::vector<Paths> entries;
  for (const QJsonValue entry : value("recent").toArray()) {
    Paths paths;
    for (const QJsonValue path : entry.toArray()) {
      if (!path.toString().isEmpty()) paths.push_back(decode_path(path.toString()));
    }
    if (!paths.empty()) entries.push_back(std::move(paths));
  }
  return entries;
}

void Preferences::add_recent(const Paths& paths) {
  if (paths.empty()) return;
  QJsonArray entry;
  for (const auto& path : paths.size() > kMostPathsInOne ? Paths{paths.front().parent_path()} : paths) {
    const std::filesystem::path whole = platform::tidy_path(path);
    entry << encode_path(whole.has_filename() ? whole : whole.parent_path());
  }
  QJsonArray entries;
  entries.append(entry);
  for (const QJsonValue earlier : value("recent").toArray()) {
    if (earlier != entry && entries.size() < kMostRecent) entries.append(earlier);
  }
  set("recent", entries);
  emit recent_changed();
}

void Preferences::clear_recent() {
  set("recent", QJsonArray());
  emit recent_changed();
}

QString describe_recent(const Paths& paths) {
  if (paths.size() == 1) return display_name(paths.front());
  return Preferences::tr("%1 and %2 more, in %3")
      .arg(display_name(paths.front()), QString::number(paths.size() - 1),
           display_name(paths.front().parent_path()));
}

}  // namespace cairn::ui
