#include "ui/base/text.hpp"

#include <QCoreApplication>
#include <QMimeData>
#include <QUrl>

#include "core/ops/device_info.hpp"
#include "core/platform/paths.hpp"

namespace cairn::ui {
namespace {

struct Text {
  Q_DECLARE_TR_FUNCTIONS(Text)
};

qsizetype utf8_length(unsigned char first) {
  return first < 0xC0 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
}

}  // namespace

QString display_text(const std::string& bytes) {
  const QByteArrayView all(bytes.data(), std::ssize(bytes));
  if (all.isValidUtf8()) return QString::fromUtf8(all);
  QString text;
  for (qsizetype at = 0; at < all.size();) {
    const QByteArrayView letter = all.sliced(at, std::min(utf8_length(all[at]), all.size() - at));
    const bool valid = letter.isValidUtf8();
    text += valid ? QString::fromUtf8(letter) : QString::fromLatin1(letter.first(1));
    at += valid ? letter.size() : 1;
  }
  return text;
}

QString display_name(const std::filesystem::path& path) {
  return display_text(path.filename().string());
}

std::filesystem::path to_path(const QString& text) {
  return std::filesystem::path(text.toStdString()).make_preferred();
}

QStringList remote_addresses(const QMimeData& mime) {
  QStringList remote;
  for (const QUrl& url : mime.urls()) {
    if (!url.isLocalFile() && !url.scheme().isEmpty()) remote << url.toDisplayString();
  }
  return remote;
}

Paths dropped_paths(const QMimeData& mime) {
  // QUrl::toLocalFile() would replace bytes that are not UTF-8.
  Paths paths;
  for (const QByteArray& line : mime.data("text/uri-list").split('\n')) {
    QByteArray address = line.trimmed();
    if (address.endsWith('\0')) address = address.chopped(1).trimmed();
    if (!address.startsWith("file:")) continue;
    const qsizetype host = address.startsWith("file://") ? 7 : 5;
    const qsizetype start = address.indexOf('/', host);
    if (start < 0) continue;
    paths.push_back(
        platform::path_of_address(address.mid(host, start - host).toStdString(),
                                  QByteArray::fromPercentEncoding(address.mid(start)).toStdString()));
  }
  return paths;
}

QString plain_tooltip(const QString& text) {
  return "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plain_menu_text(QString text) {
  return text.replace('&', "&&").replace('\t', ' ').replace('\n', ' ');
}

QString encode_path(const std::filesystem::path& path) {
  return QString::fromLatin1(QByteArray::fromStdString(platform::spelling(path)).toPercentEncoding("/"));
}

QString file_address(const std::filesystem::path& path) {
  const QString encoded = encode_path(path);
  // A drive's letter comes after a slash too, and keeps its colon.
  return encoded.startsWith('/') ? "file://" + encoded : "file:///" + QString(encoded).replace("%3A", ":");
}

std::filesystem::path decode_path(const QString& text) {
  return platform::path_spelt(QByteArray::fromPercentEncoding(text.toLatin1()).toStdString())
      .make_preferred();
}

QString describe_share(double share) {
  const double percent = share * 100;
  if (percent > 0 && percent < 0.01) return Text::tr("< 0.01 %");
  return Text::tr("%1 %").arg(percent, 0, 'f', percent == 0 || percent >= 10 ? 0 : percent >= 0.1 ? 1 : 2);
}

QString describe_seconds(double seconds) {
  if (seconds >= 1) return Text::tr("%1 s").arg(seconds, 0, 'f', 2);
  return Text::tr("%1 ms").arg(seconds * 1000, 0, 'f', seconds < 0.01 ? 1 : 0);
}

QString describe_device(const std::string& id) {
  return id == "cpu" ? Text::tr("the CPU") : Text::tr("the GPU");
}

QString count_files(std::int64_t count) {
  return count == 1 ? Text::tr("1 file") : Text::tr("%1 files").arg(display_text(with_commas(count)));
}

QString count_frames(std::int64_t count) {
  return count == 1 ? Text::tr("1 frame") : Text::tr("%1 frames").arg(display_text(with_commas(count)));
}

QString capitalised(QString phrase) {
  if (!phrase.isEmpty()) phrase[0] = phrase[0].toUpper();
  return phrase;
}

}  // namespace cairn::ui
