// ORB: Rublee, Rabaud, Konolige and Bradski, "ORB: an efficient alternative to SIFT or SURF", 2011.
// The constants were chosen on photographs and generated pictures, turned and scaled from 0.5 to 2.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include "core/align/matchers.hpp"
#include "core/align/opencv.hpp"

namespace cairn::align {
namespace {

constexpr int kMostKeypoints = 600;
/// Three steps to an octave, so frames that differ by a factor of two still have two sizes in common.
constexpr float kScaleStep = 1.26F;
constexpr int kScaleSteps = 5;
constexpr int kDescriptorSide = 31;
/// Less than half a descriptor, so that small frames keep enough keypoints. ORB mirrors the edge.
constexpr int kKeypointMargin = 12;
/// The side of the square within which contrast is measured.
constexpr int kContrastSide = 21;
/// The grey levels that the local contrast is brought to, and those by which a corner must stand out.
constexpr float kContrast = 50;
constexpr int kCornerContrast = 25;
constexpr double kMostDistanceRatio = 0.85;
constexpr int kFewestInliers = 5;

struct Keypoints {
  std::vector<cv::KeyPoint> places;
  /// A row for each place.
  cv::Mat descriptors;
};

/// The quantile of a sample of the values that are not missing.
float sampled_quantile(std::span<const float> values, double share) {
  constexpr std::size_t kSampleStride = 17;
  std::vector<float> sample;
  for (std::size_t i = 0; i < values.size(); i += kSampleStride) {
    if (!std::isnan(values[i])) sample.push_back(values[i]);
  }
  return quantile(sample, share);
}

/// Local contrast normalisation, to the bytes that ORB needs. ORB keeps the strongest corners, so without it
/// one bright or busy subject would take them all.
cv::Mat normalise_contrast(const Raster& raster) {
  const float median = sampled_quantile(raster.values, 0.5);
  Raster detail = raster;
  for (float& value : detail.values) value = std::isnan(value) ? 0 : value - median;
  Raster local(raster.width, raster.height);
  cv::blur(as_mat(detail), as_mat(local), {kContrastSide, kContrastSide});
  for (std::size_t i = 0; i < detail.values.size(); ++i) {
    detail.values[i] -= local.values[i];
    local.values[i] = std::abs(detail.values[i]);
  }
  cv::blur(as_mat(local), as_mat(local), {kContrastSide, kContrastSide});
  // This keeps the noise of empty areas from being raised to full contrast.
  const float least = std::max(0.1F * sampled_quantile(local.values, 0.9), std::numeric_limits<float>::min());
  cv::Mat bytes(raster.height, raster.width, CV_8U);
  std::ranges::transform(detail.values, local.values, bytes.data, [least](float value, float contrast) {
    return static_cast<std::uint8_t>(
        std::clamp(128 + kContrast * value / (std::abs(contrast) + least), 0.0F, 255.0F));
  });
  return bytes;
}

Keypoints find_keypoints(const Raster& raster) {
  const cv::Ptr<cv::ORB> orb = cv::ORB::create(kMostKeypoints, kScaleStep, kScaleSteps, kKeypointMargin, 0, 2,
                                               cv::ORB::FAST_SCORE, kDescriptorSide, kCornerContrast);
  Keypoints found;
  orb->detectAndCompute(normalise_contrast(raster), cv::noArray(), found.places, found.descriptors);
  return found;
}

/// Nearest neighbours that pass the ratio test: Lowe, "Distinctive image features from scale-invariant
/// keypoints", 2004.
std::vector<Pair> pair_keypoints(const Keypoints& from, const Keypoints& to) {
  if (from.places.empty() || to.places.size() < 2) return {};
  // This is cv::BFMatcher's own search, without the FLANN module that the class would link.
  cv::Mat_<int> distances;
  cv::Mat_<int> nearest;
  cv::batchDistance(from.descriptors, to.descriptors, distances, CV_32S, nearest, cv::NORM_HAMMING, 2);
  // A keypoint keeps only its closest partner: many pairs with one end would fit a frame shrunk to a point.
  std::vector<int> partners(to.places.size(), -1);
  for (int i = 0; i < nearest.rows; ++i) {
    if (distances(i, 0) >= kMostDistanceRatio * distances(i, 1)) continue;
    int& partner = partners[nearest(i, 0)];
    if (partner < 0 || distances(i, 0) < distances(partner, 0)) partner = i;
  }
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < partners.size(); ++i) {
    if (partners[i] < 0) continue;
    const cv::Point2f here = from.places[partners[i]].pt;
    const cv::Point2f there = to.places[i].pt;
    pairs.push_back({{here.x, here.y}, {there.x, there.y}});
  }
  return pairs;
}

}  // namespace

std::optional<Transform> match_keypoints(const Raster& reference, const Raster& frame) {
  if (std::min(frame.width, frame.height) <= 2 * kKeypointMargin) return std::nullopt;
  const std::vector<Pair> pairs =
      with_opencv([&] { return pair_keypoints(find_keypoints(reference), find_keypoints(frame)); });
  // A similarity needs samples of only two pairs, so it is found even if most pairs are wrong.
  const Fit plain = fit_motion(pairs, {}, {.richest = Motion::similarity, .tolerance = 4, .samples = 1500});
  const Fit rich = fit_motion(pairs, plain.transform, {.tolerance = 3});
  const Fit& fit = rich.inliers >= plain.inliers ? rich : plain;
  if (fit.inliers < kFewestInliers || !is_plausible(fit.transform, frame.width, frame.height))
    return std::nullopt;
  return fit.transform;
}

}  // namespace cairn::align
