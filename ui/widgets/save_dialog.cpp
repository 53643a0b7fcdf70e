#include "ui/widgets/save_dialog.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QSpinBox>
#include <QStandardItemModel>

#include "core/io/written_formats.hpp"
#include "core/platform/paths.hpp"
#include "ui/widgets/parts.hpp"

namespace cairn::ui {
namespace {

// In the order of the depth choice.
constexpr std::array<std::optional<SampleType>, 5> kDepths{std::nullopt, SampleType::u8, SampleType::u16,
                                                           SampleType::f32, SampleType::f32};
constexpr int kUnitRangeDepth = 4;
constexpr int kFolderLabelWidth = 300;

std::string extension_in(const QComboBox& formats) {
  return extensions_of(static_cast<FileFormat>(formats.currentData().toInt())).front();
}

bool is_present(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

SaveDialog::SaveDialog(Kind kind, const FrameList& frames, const std::filesystem::path& proposal,
                       bool preview_stretched, QWidget* parent, const QString& about)
    : QDialog(parent),
      kind_(kind),
      frames_(frames),
      preview_stretched_(preview_stretched),
      folder_(proposal.parent_path()),
      folder_label_(make_label()),
      name_(new QLineEdit(display_name(proposal))),
      format_(make_choice("format", {})),
      depth_(make_choice("depth", {tr("Automatic"), tr("8-bit"), tr("16-bit"), tr("32-bit float"),
                                   tr("32-bit float, 0 to 1")})),
      depth_hint_(make_paragraph()),
      quality_(new QSpinBox),
      stretch_(new QCheckBox(tr("Save with the stretch"))),
      replace_(new QCheckBox(kind == Kind::result ? tr("Replace the existing file")
                                                  : tr("Replace files of the same name"))),
      obstacle_(make_paragraph({}, "warning")),
      save_(make_button(tr("Save"), "save", "primary")) {
  setWindowTitle(kind == Kind::result ? tr("Save result")
                 : kind == Kind::all  ? tr("Save all")
                                      : tr("Save each"));
  QPushButton* cancel = make_button(tr("Cancel"), "dismiss");
  save_->setDefault(true);
  auto* buttons = new QHBoxLayout;
  buttons->setSpacing(8);
  buttons->addStretch();
  buttons->addWidget(cancel);
  buttons->addWidget(save_);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(22, 16, 22, 18);
  layout->setSpacing(12);
  layout->setSizeConstraint(QLayout::SetFixedSize);
  if (!about.isEmpty()) layout->addWidget(make_paragraph(about, "muted"));
  layout->addLayout(make_fields());
  layout->addLayout(buttons);

  connect(name_, &QLineEdit::textChanged, this, [this] {
    replace_->setChecked(false);
    refresh();
  });
  connect(format_, &QComboBox::activated, this, &SaveDialog::apply_format);
  connect(depth_, &QComboBox::currentIndexChanged, this, &SaveDialog::refresh);
  connect(replace_, &QCheckBox::toggled, this, &SaveDialog::refresh);
  connect(stretch_, &QCheckBox::clicked, this, [this] { stretch_settled_ = true; });
  connect(embed_, &QCheckBox::clicked, this, [this] { embed_settled_ = true; });
  connect(finish_, &QCheckBox::toggled, this, &SaveDialog::refresh);
  connect(purpose_, &QComboBox::currentIndexChanged, this, &SaveDialog::apply_purpose);
  connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
  connect(save_, &QPushButton::clicked, this, &QDialog::accept);
  refresh();
  name_->setFocus();
  name_->setSelection(0, static_cast<int>(display_text(proposal.stem().string()).size()));
}

QGridLayout* SaveDialog::make_fields() {
  name_->setObjectName("name");
  if (kind_ == Kind::all) format_->addItem(tr("FITS if the frames are, else TIFF"));
  for (const FileFormat format : written_formats())
    format_->addItem(format_name(format), static_cast<int>(format));
  quality_->setObjectName("quality");
  quality_->setRange(1, 100);
  quality_->setValue(SaveOptions().jpeg_quality);
  quality_->setButtonSymbols(QAbstractSpinBox::NoButtons);
  quality_->setAlignment(Qt::AlignCenter);
  quality_->setFixedWidth(64);
  stretch_->setObjectName("save_stretch");
  replace_->setObjectName("replace");
  obstacle_->setObjectName("obstacle");
  folder_label_->setFixedWidth(kFolderLabelWidth);
  QPushButton* choose = make_button(tr("Choose…"), "choose_folder");
  connect(choose, &QPushButton::clicked, this, &SaveDialog::choose_folder);
  auto* place = new QWidget;
  auto* place_layout = new QHBoxLayout(place);
  place_layout->setContentsMargins({});
  place_layout->addWidget(folder_label_, 1);
  place_layout->addWidget(choose);

  QGridLayout* form = make_form();
  const auto add_note = [form](QWidget* note) { form->addWidget(note, form->rowCount(), 1); };
  purpose_ =
      make_choice("purpose", {tr("To share"), tr("To print"), tr("To edit further"), tr("To measure")});
  purpose_->setCurrentIndex(kEdit);
  purpose_label_ = add_row(form, tr("Purpose"), purpose_);
  purpose_label_->hide();
  purpose_->hide();
  add_row(form, kind_ == Kind::result ? tr("Name") : tr("Folder name"), name_);
  add_row(form, tr("Save in"), place);
  QLabel* format_label = add_row(form, tr("Format"), format_);
  QLabel* depth_label = add_row(form, tr("Depth"), depth_);
  if (kind_ == Kind::each || kind_ == Kind::linear) {
    format_label->hide();
    format_->hide();
  }
  add_note(depth_hint_);
  quality_label_ = add_row(form, tr("JPEG quality"), quality_);
  finish_ = make_tick(tr("Apply the finish"), "save_finish", {});
  add_note(finish_);
  add_note(content_note_ = make_paragraph());
  content_note_->setObjectName("content_note");
  add_note(stretch_);
  add_note(stretch_note_ = make_paragraph(
               preview_stretched_
                   ? tr("The preview is stretched. Without this, the file keeps its true values "
                        "and looks darker.")
                   : tr("Brightens faint data for sharing. Leave it off for further processing.")));
  embed_ = make_tick(tr("Include the recipe"), "embed_recipe", {});
  embed_->setChecked(true);
  add_note(embed_);
  add_note(make_paragraph(tr("Cairn can then make this result again. It names your files and folders.")));
  add_extras(form);
  if (kind_ == Kind::linear) {
    for (QWidget* part : std::initializer_list<QWidget*>{depth_label, depth_, depth_hint_}) part->hide();
  }
  add_note(replace_);
  add_note(obstacle_);
  return form;
}

void SaveDialog::add_extras(QGridLayout* form) {
  rejection_map_ =
      make_tick(tr("Rejection map"), "rejection_map", tr("Where samples were rejected, as NAME-rejected"));
  depth_map_ = make_tick(tr("Depth map"), "depth_map", tr("Which frame was sharp where, as NAME-depth"));
  aligned_ = make_tick(tr("Aligned frames"), "aligned_frames",
                       tr("Each frame as it was stacked, in the folder NAME-aligned"));
  auto* extras = new QWidget;
  QBoxLayout* row = make_row(18, extras);
  for (QCheckBox* extra : {rejection_map_, depth_map_, aligned_}) {
    row->addWidget(extra);
    connect(extra, &QCheckBox::toggled, this, &SaveDialog::refresh);
  }
  row->addStretch();
  extras_label_ = add_row(form, tr("Also save"), extras);
  extras_label_->hide();
  extras->hide();
}

std::filesystem::path SaveDialog::target() const {
  std::filesystem::path path =
      platform::normal_path(platform::path_from(folder_, to_path(name_->text().trimmed())));
  if (kind_ == Kind::result && !output_format(path)) path += extension_in(*format_);
  return path;
}

std::filesystem::path SaveDialog::beside(const QCheckBox* extra, const char* ending) const {
  if (!extra->isChecked()) return {};
  return target().replace_extension() += ending;
}

std::optional<FileFormat> SaveDialog::format() const {
  if (kind_ == Kind::result) return output_format(target());
  if (kind_ == Kind::linear) return FileFormat::fits;
  if (kind_ == Kind::each || !format_->currentData().isValid()) return std::nullopt;
  return static_cast<FileFormat>(format_->currentData().toInt());
}

Output SaveDialog::output() const {
  const bool fits = is_astronomical(output_format(target()));
  const bool one_page = kind_ == Kind::result && picture_.pages > 1 &&
                        !traits_of(output_format(target()).value_or(FileFormat::tiff)).holds_stacks;
  return {target(),
          kDepths.at(depth_->currentIndex()),
          depth_->currentIndex() == kUnitRangeDepth,
          stretch_->isChecked(),
          {replace_->isChecked(), quality_->value(), {}, purpose_->currentIndex() != kShare},
          beside(rejection_map_, fits ? "-rejected.fits" : "-rejected.tif"),
          beside(depth_map_, fits ? "-depth.fits" : "-depth.tif"),
          beside(aligned_, "-aligned"),
          embed_->isChecked(),
          false,
          one_page ? static_cast<int>(picture_.page) + 1 : 0,
          {},
          kind_ == Kind::result ? std::nullopt : format()};
}

bool SaveDialog::with_finish() const {
  return finish_->isChecked();
}

void SaveDialog::describe_picture(const Picture& picture, bool keeps_preset) {
  picture_ = picture;
  purpose_label_->show();
  purpose_->show();
  if (!keeps_preset)
    purpose_->setCurrentIndex(picture.subject == Subject::specimen ? kMeasure
                              : picture.finished                   ? kShare
                                                                   : kEdit);
  refresh();
}

void SaveDialog::apply_purpose() {
  const int purpose = purpose_->currentIndex();
  const FileFormat format = purpose == kShare
                                ? (picture_.subject == Subject::specimen ? FileFormat::png : FileFormat::jpeg)
                            : purpose == kMeasure && picture_.from_fits ? FileFormat::fits
                                                                        : FileFormat::tiff;
  const bool in_float = purpose == kMeasure && picture_.subject != Subject::specimen;
  format_->setCurrentIndex(format_->findData(static_cast<int>(format)));
  apply_format();
  const auto place_of = [](SampleType depth) {
    return static_cast<int>(std::ranges::find(kDepths, depth) - kDepths.begin());
  };
  depth_->setCurrentIndex(purpose == kShare   ? place_of(SampleType::u8)
                          : purpose == kPrint ? place_of(SampleType::u16)
                          : in_float          ? place_of(SampleType::f32)
                                              : 0);
  finish_->setChecked(purpose == kPrint);
  refresh();
}

Paths SaveDialog::targets() const {
  const Output wanted = output();
  return {wanted.path, wanted.rejection_map, wanted.depth_map, wanted.aligned_folder};
}

void SaveDialog::preset(const Output& output) {
  const auto depth = std::ranges::find(kDepths, output.depth) - kDepths.begin();
  depth_->setCurrentIndex(output.unit_range ? kUnitRangeDepth : static_cast<int>(depth));
  quality_->setValue(output.save.jpeg_quality);
  usually_embeds_ = output.embed_recipe;
  stretch_->setChecked(output.stretch);
  stretch_settled_ = output.stretch;
  refresh();
}

void SaveDialog::offer_extras(const Recipe& settings) {
  rejection_map_->setVisible(rejects(settings.method));
  depth_map_->setVisible(settings.method == StackMethod::focus);
  aligned_->setVisible(settings.align != Alignment::none);
  const bool any = !rejection_map_->isHidden() || !depth_map_->isHidden() || !aligned_->isHidden();
  extras_label_->setVisible(any);
  aligned_->parentWidget()->setVisible(any);
}

void SaveDialog::choose_folder() {
  const QString chosen =
      QFileDialog::getExistingDirectory(this, tr("Save in"), display_text(folder_.string()));
  if (chosen.isEmpty()) return;
  folder_ = to_path(chosen);
  replace_->setChecked(false);
  refresh();
}

void SaveDialog::apply_format() {
  if (kind_ != Kind::result) return refresh();
  std::filesystem::path name = to_path(name_->text().trimmed());
  if (output_format(name)) name.replace_extension();
  name_->setText(display_text(name.string() + extension_in(*format_)));
}

void SaveDialog::refresh() {
  const QString folder = display_text(folder_.string());
  folder_label_->setText(fontMetrics().elidedText(folder, Qt::ElideMiddle, kFolderLabelWidth));
  folder_label_->setToolTip(plain_tooltip(folder));

  const FileFormat format = this->format().value_or(FileFormat::tiff);
  if (kind_ == Kind::result) format_->setCurrentIndex(format_->findData(static_cast<int>(format)));
  const auto* items = qobject_cast<QStandardItemModel*>(depth_->model());
  for (int index = 0; index < depth_->count(); ++index) {
    const bool possible = kDepths.at(index) <= deepest_type(format);
    items->item(index)->setEnabled(possible);
    if (!possible && depth_->currentIndex() == index) depth_->setCurrentIndex(0);
  }
  depth_hint_->setText(explain_depth());
  const bool may_be_jpeg = kind_ == Kind::each || traits_of(format).lossy;
  quality_label_->setVisible(may_be_jpeg);
  quality_->setVisible(may_be_jpeg);
  // Faint data at 8 bits would be black, and such a file is for looking at anyway.
  const bool eight_bits = deepest_type(format) == SampleType::u8 || output().depth == SampleType::u8;
  if (!stretch_settled_)
    stretch_->setChecked(preview_stretched_ && (eight_bits || purpose_->currentIndex() == kPrint));
  const bool only_a_picture = !traits_of(format).for_measurements;
  if (!embed_settled_)
    embed_->setChecked(usually_embeds_ && !only_a_picture && purpose_->currentIndex() != kShare);
  const bool measured =
      kind_ == Kind::result && picture_.finished && holds_measurements(output(), picture_.subject);
  finish_->setVisible(measured);
  // A finished picture has its tones already.
  for (QWidget* part : std::initializer_list<QWidget*>{stretch_, stretch_note_})
    part->setVisible(kind_ != Kind::linear && (!picture_.finished || preview_stretched_));
  QStringList notes;
  if (measured && !with_finish())
    notes << tr("The file keeps its true numbers, without the steps that are only for the look.");
  if (output().page > 0) notes << tr("This format holds one picture: the one on screen.");
  if (purpose_->currentIndex() == kShare) notes << tr("It does not say where it was taken.");
  content_note_->setText(notes.join(' '));
  content_note_->setVisible(!notes.isEmpty());
  replace_->setVisible(std::ranges::any_of(targets(), is_present) && !frames_.has_file(target()));
  const QString problem = obstacle();
  obstacle_->setText(problem);
  obstacle_->setVisible(!problem.isEmpty());
  save_->setEnabled(problem.isEmpty());
}

QString SaveDialog::obstacle() const {
  if (name_->text().trimmed().isEmpty()) return tr("Type a name.");
  if (kind_ != Kind::result) return {};
  const std::optional<FileFormat> format = this->format();
  // As when what is typed ends in a folder.
  if (!format) return tr("Type a name.");
  if (picture_.channels != 1 && picture_.channels != 3 && !traits_of(*format).holds_stacks)
    return tr("%1 cannot hold %2 channels. Add the step Channels, or save as TIFF.")
        .arg(format_name(*format))
        .arg(picture_.channels);
  if (frames_.has_file(target()))
    return tr("That is one of the frames, which are never replaced. Use another name.");
  for (const auto& path : targets()) {
    if (frames_.has_file(path))
      return tr("%1 is one of the frames. Use another name.").arg(display_name(path));
    if (is_present(path) && !replace_->isChecked()) return tr("%1 exists already.").arg(display_name(path));
  }
  return {};
}

QString SaveDialog::explain_depth() const {
  const QStringList hints{kind_ == Kind::each
                              ? tr("Keeps the depth of each file.")
                              : tr("Keeps what stacking gained, as far as the format allows."),
                          tr("For sharing. It loses the fine tones that stacking gains."),
                          tr("For editing. Any photo editor opens it."),
                          tr("For measuring. Values keep the frames' units and never clip."),
                          tr("For photo editors that expect white to be 1.")};
  return hints.at(depth_->currentIndex());
}

}  // namespace cairn::ui
