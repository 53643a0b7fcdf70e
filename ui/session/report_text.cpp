#include "ui/session/report_text.hpp"

#include <QCoreApplication>
#include <QStringList>

#include "core/image/version.hpp"

namespace cairn::ui {
namespace {

struct ReportText {
  Q_DECLARE_TR_FUNCTIONS(ReportText)
};

QStringList device_lines(const DeviceStatus& status) {
  if (!status.in_use) return {ReportText::tr("Device: starting")};
  QStringList lines{ReportText::tr("Device: %1 (%2)")
                        .arg(display_text(status.in_use->name), display_text(status.in_use->id))};
  for (const LimitLine& limit : describe_limits(*status.in_use)) {
    lines << "  " + display_text(limit.label + ": " + limit.value);
  }
  if (status.gpus.devices.empty())
    lines << ReportText::tr("No GPU: %1").arg(explain_missing_gpu(status.gpus));
  return lines;
}

QStringList batch_lines(Session& session) {
  const FrameList& frames = session.frames();
  QStringList lines{ReportText::tr("Frames: %1 of %2 used").arg(frames.used_count()).arg(frames.rowCount())};
  for (int row = 0; row < frames.rowCount(); ++row) {
    const Row& frame = frames.at(row);
    if (!frame.problem.isEmpty()) lines << "  " + frame.name() + ": " + frame.problem;
  }
  std::string steps(word_for(session.settings().method));
  for (const Edit& edit : session.settings().edits) steps += ", " + to_text(edit);
  if (const auto& scene = session.settings().scene)
    lines << ReportText::tr("Batch: %1").arg(display_text(describe(*scene)));
  lines << ReportText::tr("Settings: %1").arg(display_text(describe_settings(session.settings())));
  lines << ReportText::tr("Steps: %1").arg(display_text(steps));
  for (const auto& [stage, seconds] : session.jobs().stage_seconds()) {
    lines << "  " + display_text(stage) + ": " + describe_seconds(seconds);
  }
  return lines;
}

}  // namespace

QString explain_missing_gpu(const GpuSurvey& survey) {
  return capitalised(display_text(Error(survey.reason, survey.remedy).message()));
}

QString report_text(Session& session, const QString& gpu_support) {
  QStringList lines{QString("Cairn %1, %2, Qt %3").arg(version(), gpu_support, qVersion())};
  lines << device_lines(session.monitor().status()) << batch_lines(session) << QString();
  const auto& messages = session.log().messages();
  for (auto message = messages.rbegin(); message != messages.rend(); ++message) {
    lines << (message->severity == Severity::error     ? ReportText::tr("Error: %1").arg(message->text)
              : message->severity == Severity::warning ? ReportText::tr("Warning: %1").arg(message->text)
                                                       : message->text);
    if (!message->details.isEmpty()) lines << "  " + QString(message->details).replace('\n', "\n  ");
  }
  return lines.join('\n') + '\n';
}

}  // namespace cairn::ui
