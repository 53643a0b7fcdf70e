#pragma once

#include <QString>

#include "ui/session/session.hpp"

namespace cairn::ui {

/// Why there is no usable GPU and what to do about it, in full sentences.
QString explain_missing_gpu(const GpuSurvey& survey);

/// The devices, settings, timings, frames set aside and messages, as text to paste into a bug report.
QString report_text(Session& session, const QString& gpu_support);

}  // namespace cairn::ui
