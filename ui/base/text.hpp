#pragma once

#include <QStringList>
#include <filesystem>
#include <string>
#include <vector>

class QMimeData;

namespace cairn::ui {

using Paths = std::vector<std::filesystem::path>;

/// UTF-8 for display, with stray bytes read as Latin-1. It cannot be turned back into a path.
QString display_text(const std::string& bytes);
QString display_name(const std::filesystem::path& path);

/// For text that the user typed or picked in a dialog.
std::filesystem::path to_path(const QString& text);

/// The local files of a drag, with every byte of their names.
Paths dropped_paths(const QMimeData& mime);

/// Those of its addresses that are on a network or a device, without any password.
QStringList remote_addresses(const QMimeData& mime);

/// Tooltips guess whether their text is HTML; this one shows exactly `text`.
QString plain_tooltip(const QString& text);

/// Menus and buttons take & for a shortcut and a tab for a column; this shows exactly `text`.
QString plain_menu_text(QString text);

/// Every byte of a path in ASCII, and back.
QString encode_path(const std::filesystem::path& path);
std::filesystem::path decode_path(const QString& text);
/// The "file:" address of an absolute path.
QString file_address(const std::filesystem::path& path);

/// A share from 0 to 1: "0 %", "0.04 %", "1.2 %", "35 %".
QString describe_share(double share);
/// "3.1 ms", "240 ms", "1.25 s".
QString describe_seconds(double seconds);
/// "the CPU" or "the GPU".
QString describe_device(const std::string& id);
/// "1 file", "1,000 files".
QString count_files(std::int64_t count);
QString count_frames(std::int64_t count);
/// The phrase with a capital first letter.
QString capitalised(QString phrase);

}  // namespace cairn::ui
