#include "ui/models/variety.hpp"

#include <QDateTime>
#include <QLocale>

#include "ui/base/text.hpp"

namespace cairn::ui {

Variety Variety::among(const Headers& files) {
  Variety variety;
  const FileHeader* first = nullptr;
  std::string shared;
  for (const SharedHeader& file : files) {
    const std::string name = file->path.filename().string();
    if (&file == &files.front()) shared = name;
    shared.resize(std::ranges::mismatch(shared, name).in1 - shared.begin());
    if (!file->problem.empty()) continue;
    if (first == nullptr) first = file.get();
    variety.size |= file->stored != first->stored;
    variety.gain |= file->gain != first->gain;
    variety.temperature |= std::abs(file->temperature.value_or(0) - first->temperature.value_or(0)) > 2;
    variety.day |= std::abs(file->capture.start.value_or(0) - first->capture.start.value_or(0)) > 12 * 3600;
  }
  if (files.size() > 1)
    variety.shared_letters =
        static_cast<int>(display_text(shared.substr(0, shared.find_last_of("_- ") + 1)).size());
  return variety;
}

QString Variety::describe(const FileHeader& file) const {
  if (size) return {};
  QStringList facts;
  if (!file.filter.empty()) facts << display_text(file.filter);
  if (file.exposure) facts << display_text(describe_exposure(*file.exposure));
  if (gain && file.gain) facts << QObject::tr("gain %1").arg(*file.gain);
  if (temperature && file.temperature) facts << QObject::tr("%1 °C").arg(*file.temperature, 0, 'f', 0);
  if (file.capture.start) {
    const QDateTime start = QDateTime::fromSecsSinceEpoch(std::llround(*file.capture.start), Qt::UTC);
    facts << QLocale::c().toString(start, day ? "d MMM HH:mm" : "HH:mm:ss");
  }
  return facts.join(" · ");
}

}  // namespace cairn::ui
