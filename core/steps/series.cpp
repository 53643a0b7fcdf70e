#include "core/steps/series.hpp"

#include <algorithm>

#include "core/ops/preparation.hpp"

namespace cairn {
namespace {

template <class Step>
concept Measures = requires(const Step& step, Sheet& sheet, Gauge& gauge) {
  step.bind(sheet, gauge);
};

bool follows_the_lead(const Edit& edit) {
  return std::visit(
      []<class Step>(const Step&) {
        return Measures<Step> && !requires {
          Step::kMeasuresEachPage;
        };
      },
      edit);
}

void bind_step(const Edit& edit, Sheet& sheet, Gauge& gauge) {
  naming(edit, [&] {
    std::visit(
        [&]<class Step>(const Step& step) {
          // An automatic crop leaves a size that could not be checked beforehand.
          if constexpr (requires { step.effect(sheet.shape); }) step.effect(sheet.shape);
          if constexpr (Measures<Step>) step.bind(sheet, gauge);
          if constexpr (requires { step.bind(sheet); }) step.bind(sheet);
        },
        edit);
  });
}

void apply_whole_step(const Edit& edit, Volume& volume) {
  naming(edit, [&] {
    std::visit(
        [&](const auto& step) {
          if constexpr (requires { step.apply(volume); }) step.apply(volume);
        },
        edit);
  });
}

std::size_t first_whole_step(std::span<const Edit> edits) {
  return std::ranges::find_if(edits, [](const Edit& edit) { return extent_of(edit) != Extent::tile; }) -
         edits.begin();
}

}  // namespace

/// An image, and the sheet before and after each of the edits that it was last asked for.
class Series::Page {
 public:
  Page(std::int64_t place, const std::shared_ptr<const Image>& source, Tones tones)
      : index(place),
        image(source),
        gauge(std::make_shared<Gauge>(source)),
        sheets{{source->shape(), source->metadata, full_scale(*source), false, tones}} {}

  std::int64_t index;
  std::shared_ptr<const Image> image;
  std::shared_ptr<Gauge> gauge;
  std::vector<Edit> edits;
  std::vector<Sheet> sheets;
};

Series::Series(const Axes& axes, FrameSource pages, Tones tones)
    : axes_(axes), pages_(std::move(pages)), tones_(tones) {}

Series::Series(const Image& image)
    : Series({}, [&image](std::int64_t /*page*/) { return borrowed(image); }) {}

Series::~Series() = default;

StagedPage Series::stage(std::int64_t page, std::span<const Edit> edits, const OnDevice& device,
                         const std::stop_token& stop) {
  const Image& image = *(lead_ ? *lead_ : other_ ? *other_ : open(page)).image;
  check_edits(image.shape(), image.metadata, axes_.slices, edits);
  return stage(page, edits, Call{!keeps_released_bits(edits), device, stop});
}

StagedPage Series::stage(std::int64_t page, std::span<const Edit> edits, const Call& call) {
  call_ = call;
  const std::size_t whole = first_whole_step(edits);
  if (whole == edits.size()) {
    StagedPage staged{
        open(page).image, sheet_of(page, edits), {edits.begin(), edits.end()}, open(page).gauge};
    for (std::size_t i = 0; i < edits.size(); ++i) {
      if (std::holds_alternative<step::Levels>(edits[i]))
        staged.before_levels = sheet_of(page, edits.first(i));
    }
    return staged;
  }
  if (!rest_ || !std::ranges::equal(done_, edits.first(whole + 1))) {
    done_.assign(edits.begin(), edits.begin() + static_cast<std::ptrdiff_t>(whole) + 1);
    made_.clear();
    rest_ = std::make_unique<Series>(axes_, [this](std::int64_t index) { return after_whole_step(index); });
  }
  return rest_->stage(page, edits.subspan(whole + 1), call);
}

Series::Page& Series::open(std::int64_t page) {
  std::unique_ptr<Page>& slot = page == lead() ? lead_ : other_;
  if (!slot || slot->index != page) {
    slot.reset();
    const auto image = pages_(page);
    slot = std::make_unique<Page>(page, image, tones_);
  }
  return *slot;
}

const Sheet& Series::sheet_of(std::int64_t page, std::span<const Edit> edits) {
  Page& own = open(page);
  own.gauge->stop = call_.stop;
  if (std::exchange(own.sheets.front().unrounded, call_.unrounded) != call_.unrounded) own.edits.clear();
  const std::size_t same = std::ranges::mismatch(own.edits, edits).in1 - own.edits.begin();
  if (same == edits.size()) return own.sheets[same];
  own.edits.resize(same);
  own.sheets.resize(same + 1);
  for (std::size_t i = same; i < edits.size(); ++i) {
    Sheet sheet = own.sheets.back();
    if (page != lead() && follows_the_lead(edits[i])) {
      const auto known = static_cast<std::ptrdiff_t>(sheet_of(lead(), edits.first(i)).passes.size());
      Sheet led = sheet_of(lead(), edits.first(i + 1));
      sheet.passes.insert(sheet.passes.end(), led.passes.begin() + known, led.passes.end());
      led.passes = std::move(sheet.passes);
      sheet = std::move(led);
    } else {
      bind_step(edits[i], sheet, *own.gauge);
    }
    own.edits.push_back(edits[i]);
    own.sheets.push_back(std::move(sheet));
  }
  return own.sheets.back();
}

std::shared_ptr<const Image> Series::after_whole_step(std::int64_t page) {
  if (page >= first_made_ && page < first_made_ + std::ssize(made_)) return made_[page - first_made_];
  made_.clear();
  const std::int64_t count = extent_of(done_.back()) == Extent::volume ? axes_.slices : 1;
  first_made_ = page / count * count;
  Slices slices;
  Tones tones = tones_;
  for (std::int64_t index = first_made_; index < first_made_ + count; ++index) {
    throw_if_cancelled(call_.stop);
    const Sheet& sheet = sheet_of(index, std::span(done_).first(done_.size() - 1));
    std::shared_ptr<const Image> image = open(index).image;
    call_.device([&, source = image](Backend& backend) {
      if (done_.size() > 1)
        image = std::make_shared<const Image>(make_image(backend, *source, sheet, call_.stop));
    });
    slices.push_back(std::move(image));
    // The next series measures its own source.
    tones = sheet.tones == Tones::finished ? Tones::finished : Tones::kept;
  }
  call_.device([&](Backend& backend) {
    Volume volume{slices, backend, tones, call_.stop};
    apply_whole_step(done_.back(), volume);
    made_ = std::move(volume.slices);
    rest_->tones_ = volume.tones;
  });
  return made_[page - first_made_];
}

bool removes_background(std::span<const Edit> edits) {
  return std::ranges::any_of(edits, [](const Edit& edit) {
    const auto* morph = std::get_if<Morph>(&edit);
    return morph != nullptr && subtracts(morph->op);
  });
}

ToneCurve stretch_after(std::span<const Edit> edits, const Levels& levels) {
  return stretch_curve(levels, std::ranges::count(edits, Edit(Grey{})) > 0, removes_background(edits));
}

ToneCurve stretch_for(const StagedPage& page, const Levels& unedited) {
  if (page.sheet.tones == Tones::finished) return plain_curve_for(page);
  if (page.sheet.tones == Tones::kept) return stretch_after(page.edits, unedited);
  Levels levels = measure_levels(page.gauge->patches(page.sheet, Gauge::Look::quick).mosaic);
  levels.highest = std::max(levels.highest, page.gauge->peak(page.sheet));
  return stretch_curve(levels);
}

ToneCurve plain_curve_for(const StagedPage& page) {
  const Sheet& sheet = page.sheet;
  return sheet.tones == Tones::finished ? ToneCurve{0, sheet.white, 0.5, sheet.metadata.linear}
                                        : plain_curve(page.gauge->levels());
}

Image apply_edits(Backend& backend, const Image& image, std::span<const Edit> edits,
                  const std::stop_token& stop) {
  const StagedPage page = Series(image).stage(
      0, edits, [&](const auto& work) { work(backend); }, stop);
  return make_image(backend, *page.image, page.sheet, stop);
}

}  // namespace cairn
