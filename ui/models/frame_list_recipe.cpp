// The part of FrameList that goes to and from recipes, reports and snapshots.

#include <algorithm>
#include <cmath>

#include "core/image/maths.hpp"
#include "core/platform/paths.hpp"
#include "ui/models/frame_list.hpp"

namespace cairn::ui {
namespace {

using RowIterator = std::span<const Row>::iterator;

RowIterator end_of_file(RowIterator first, RowIterator end) {
  return std::find_if(first, end, [&](const Row& frame) {
    return platform::spelling(frame.id.path) != platform::spelling(first->id.path);
  });
}

Input input_of(std::span<const Row> pages) {
  const Row& first = pages.front();
  Input input{first.id.path};
  input.ticked = std::ranges::any_of(pages, &Row::ticked);
  if (input.ticked && first.axes.frames() > 1) {
    for (std::int64_t page = 0; page < first.axes.frames(); ++page) input.left_out.insert(page);
  }
  for (const Row& frame : pages) {
    if (frame.ticked) input.left_out.erase(frame.id.page);
    if (frame.unticked_by_cairn) input.set_aside[frame.id.page] = frame.problem.toStdString();
  }
  return input;
}

Figures figures_of(const FrameReport& report, const std::optional<Shape>& shape) {
  Figures figures{report.quality, report.rejected, report.weight};
  if (report.transform && shape) {
    const Point centre{static_cast<double>(shape->width - 1) / 2, static_cast<double>(shape->height - 1) / 2};
    const Point moved = (*report.transform)(centre);
    figures.shift = maths::hypot(moved.x - centre.x, moved.y - centre.y);
  }
  return figures;
}

}  // namespace

Headers headers_in(std::span<const Row> rows, Role role, bool only_used) {
  Headers files;
  for (const Row& frame : rows) {
    const bool wanted = frame.header && frame.group() == role && (!only_used || frame.used());
    if (wanted && (files.empty() || files.back() != frame.header)) files.push_back(frame.header);
  }
  return files;
}

std::vector<Input> inputs_in(std::span<const Row> rows) {
  std::vector<Input> inputs;
  inputs.reserve(rows.size());
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = end_of_file(first, rows.end());
    if (first->is_light()) inputs.push_back(input_of({first, end}));
    first = end;
  }
  return inputs;
}

std::vector<Input> FrameList::inputs() const {
  std::vector<Input> ticked = inputs_in(frames_);
  std::erase_if(ticked, [](const Input& input) { return !input.ticked; });
  return ticked;
}

std::vector<Input> FrameList::other_files() const {
  std::vector<Input> others;
  others.reserve(elsewhere_.size());
  for (const std::string& path : elsewhere_) others.push_back({.path = path, .ticked = false});
  for (auto first = rows().begin(); first != rows().end();) {
    const auto end = end_of_file(first, rows().end());
    if (!first->is_light() || std::none_of(first, end, std::mem_fn(&Row::ticked)))
      others.push_back({.path = first->id.path, .ticked = false});
    first = end;
  }
  return others;
}

std::map<Role, Headers> FrameList::calibration() const {
  std::map<Role, Headers> library;
  for (const Role role : kCalibrationRoles) {
    if (Headers files = headers_in(frames_, role, true); !files.empty()) library[role] = std::move(files);
  }
  return library;
}

void FrameList::mark(const std::vector<FrameReport>& reports) {
  for (Row& frame : frames_) frame.figures = {.quality = frame.figures.quality};
  int next = 0;
  for (const FrameReport& report : reports) {
    // Reports mostly come in the list's order, which spares a search.
    const std::int64_t page = report.page.value_or(0);
    const bool in_order = next < rowCount() && at(next).id.page == page &&
                          platform::spelling(at(next).id.path) == platform::spelling(report.path);
    int row = in_order ? next : first_row_from({report.path, page});
    for (; row < rowCount() && platform::spelling(at(row).id.path) == platform::spelling(report.path);
         ++row) {
      Row& frame = frames_[row];
      if (report.page && frame.id.page != page) break;
      if (!frame.ticked || (!report.used && !report.reason)) continue;
      frame.problem = display_text(report.reason.value_or(""));
      frame.figures = figures_of(report, frame.shape);
    }
    next = row;
  }
  announce_all();
}

void FrameList::mark_reference(const std::optional<FrameKey>& reference) {
  const int row = reference ? row_of(*reference) : -1;
  if (row < 0) return;
  frames_[row].figures.reference = true;
  emit dataChanged(index(row), index(row));
}

void FrameList::set_aside(const std::vector<Input>& inputs) {
  int count = 0;
  for (const Input& input : inputs) {
    for (const auto& [page, reason] : input.set_aside) {
      const int row = row_of({input.path, page});
      if (row < 0 || at(row).vouched_for || !at(row).ticked) continue;
      Row& frame = frames_[row];
      frame.ticked = false;
      frame.unticked_by_cairn = true;
      frame.problem = display_text(reason);
      ++count;
    }
  }
  if (count == 0) return;
  shared_rows_.reset();
  announce_all();
}

void FrameList::take_back_set_aside() {
  if (std::ranges::none_of(frames_, &Row::unticked_by_cairn)) return;
  for (Row& frame : frames_) {
    if (std::exchange(frame.unticked_by_cairn, false)) frame.ticked = true;
  }
  shared_rows_.reset();
  announce_all();
}

FrameList::Snapshot FrameList::snapshot() const {
  if (!shared_rows_) shared_rows_ = std::make_shared<const std::vector<Row>>(frames_);
  Snapshot snapshot{shared_rows_, {}};
  for (const Row& frame : frames_) snapshot.ticked.push_back(frame.ticked);
  return snapshot;
}

void FrameList::restore(const Snapshot& snapshot) {
  const std::vector<Row>& rows = *snapshot.rows;
  // With the same rows, views keep their selection and their place.
  const bool same_rows = std::ranges::equal(frames_, rows, [](const Row& left, const Row& right) {
    return left.id.page == right.id.page &&
           platform::spelling(left.id.path) == platform::spelling(right.id.path);
  });
  if (!same_rows) beginResetModel();
  if (snapshot.rows != shared_rows_) frames_ = rows;
  if (std::exchange(shared_rows_, snapshot.rows) != snapshot.rows) {
    for (const Role role : every<Role>()) variety_[role] = Variety::among(headers_in(frames_, role, false));
  }
  for (std::size_t row = 0; row < rows.size(); ++row) frames_[row].ticked = snapshot.ticked[row];
  if (same_rows) {
    announce_all();
  } else {
    endResetModel();
    emit replaced();
  }
}

FrameList::Snapshot FrameList::snapshot_of(const Recipe& recipe, const Headers& headers,
                                           std::optional<Role> group_of_inputs) {
  FrameList list;
  Paths lights;
  for (const Input& input : recipe.inputs) lights.push_back(input.path);
  list.add_files(lights, group_of_inputs);
  for (const Role role : kCalibrationRoles) list.add_files(recipe.calibration.*about(role).list, role);
  for (const SharedHeader& header : headers) list.set_header(header);
  for (Row& frame : list.frames_) frame.sorted = group_of_inputs.has_value();
  list.set_aside(recipe.inputs);
  for (const Input& input : recipe.inputs) {
    for (auto [row, end] = list.rows_of_file(input.path); row < end; ++row) {
      Row& frame = list.frames_[row];
      frame.ticked &= input.ticked && !input.left_out.contains(frame.id.page);
    }
  }
  return list.snapshot();
}

}  // namespace cairn::ui
