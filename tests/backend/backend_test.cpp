#include "tests/backend/backend_test.hpp"

#include "core/cpu/cpu_backend.hpp"
#include "core/steps/series.hpp"

namespace cairn::test {

namespace {

struct CardVariant {
  const char* name;
  GpuSetup setup;
};

/// Each fills new memory differently, so a result that depends on a sample that nothing wrote fails on one.
std::vector<CardVariant> card_variants(bool real) {
  std::vector<CardVariant> cards{{"small card", {real, 512, 0, 48 << 10, 256 << 20, 0x01}},
                                 {"tiny card", {real, 96, 7, 24 << 10, 256 << 20, 0x7E}}};
  // The fake device's own limits would give the small card's launches again.
  if (real) cards.insert(cards.begin(), {"own limits", {real}});
  if (kSanitized) cards.erase(cards.begin(), cards.end() - 1);
  return cards;
}

}  // namespace

void BackendTest::initTestCase_data() {
  QTest::addColumn<int>("variant");
  setup_.real = real_gpu_wanted();
  gpu_ = setup_.real || qgetenv("CAIRN_TEST_BACKEND") == "fake";
  int variant = 0;
  if (gpu_) {
    for (const CardVariant& card : card_variants(setup_.real)) QTest::newRow(card.name) << variant++;
  } else {
    for (const std::string& target : simd_targets()) QTest::newRow(target.c_str()) << variant++;
  }
}

void BackendTest::init() {
  QFETCH_GLOBAL(int, variant);
  first_ = variant == 0;
  if (gpu_) setup_ = card_variants(setup_.real).at(variant).setup;
  if (!gpu_) use_simd_target(simd_targets().at(variant));
  backend_ = backend_within(0);
  if (!gpu_) QCOMPARE(backend_->info().simd, simd_targets().at(variant));
}

void BackendTest::cleanup() {
  QCOMPARE(setup_.faults->live_allocations.load(), 0);
  backend_.reset();
  QCOMPARE(setup_.faults->live_pinned.load(), 0);
}

std::unique_ptr<Backend> BackendTest::backend_within(std::int64_t memory_budget) const {
  return gpu_ ? test_gpu_driver(setup_)->open("cuda:0", memory_budget)
              : make_cpu_backend(first_ ? 0 : 1, memory_budget);
}

Image BackendTest::edited(Backend& backend, const Image& image, const std::vector<Edit>& edits) {
  Image result = poisoned_image(edited_shape(image.shape(), edits));
  Canvas(backend, image, Canvas::Use::once).apply(passes_for(image, edits), result);
  return result;
}

Image BackendTest::stacked(Backend& backend, std::span<const Image> frames, StackMethod method,
                           SampleType type, const Rescale& rescale, Tally<std::int64_t>* tally) {
  const Shape shape = frames.front().shape();
  const auto stacker = backend.start_stack(shape, std::ssize(frames));
  for (const Image& frame : frames) stacker->add(frame);
  Image result = poisoned_image({shape.width, shape.height, shape.channels, type});
  const Tally<std::int64_t> counted = stacker->finish(method, rescale, result);
  if (tally != nullptr) *tally = counted;
  return result;
}

}  // namespace cairn::test
