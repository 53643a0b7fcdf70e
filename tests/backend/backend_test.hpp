#pragma once

#include <map>
#include <memory>
#include <vector>

#include "core/ops/backend.hpp"
#include "core/steps/edit.hpp"
#include "core/steps/series.hpp"
#include "tests/support/fake_gpu.hpp"
#include "tests/support/images.hpp"

namespace cairn::test {

/// For edits that can all be done in tiles.
inline Passes passes_for(const Image& image, std::span<const Edit> edits) {
  return Series(image).stage(0, edits, {}, {}).sheet.passes;
}

#ifdef CAIRN_SANITIZED
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

/// Runs a derived class's tests on every variant of the back end that CAIRN_TEST_BACKEND names: "cpu" (each
/// instruction set), "fake" or "cuda" (with a small card's limits and a tiny card's, and "cuda" with its
/// own).
class BackendTest : public QObject {
  Q_OBJECT

 protected:
  Backend& backend() { return *backend_; }
  std::unique_ptr<Backend> backend_within(std::int64_t memory_budget) const;
  /// For tests too large to repeat on each variant.
  bool is_first_variant() const { return first_; }
  /// For large tests that a real GPU repeats under the small card's limits.
  bool has_whole_grid() const { return gpu_ ? setup_.grid_size == 0 : first_; }
  bool is_gpu() const { return gpu_; }
  const GpuSetup& setup() const { return setup_; }

  /// What `make` gives for this input and `detail`, worked out for the first variant that asks: references
  /// are slower than what they check.
  template <class Make>
  static const auto& once_for(const Image& input, const std::string& detail, const Make& make) {
    static std::map<std::pair<std::size_t, std::string>, decltype(make())> made;
    const std::string_view bytes(reinterpret_cast<const char*>(input.bytes()), input.shape().bytes());
    const std::pair key(std::hash<std::string_view>()(bytes), QTest::currentTestFunction() + detail);
    const auto found = made.find(key);
    return (found != made.end() ? found : made.emplace(key, make()).first)->second;
  }

  /// Both poison their result first.
  static Image edited(Backend& backend, const Image& image, const std::vector<Edit>& edits);
  static Image stacked(Backend& backend, std::span<const Image> frames, StackMethod method, SampleType type,
                       const Rescale& rescale = {}, Tally<std::int64_t>* tally = nullptr);

 private slots:
  void initTestCase_data();
  void init();
  void cleanup();

 private:
  bool gpu_ = false;
  bool first_ = false;
  GpuSetup setup_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace cairn::test
