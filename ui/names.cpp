#include "ui/names.hpp"

#include <QCoreApplication>

namespace cairn::ui {
namespace {

struct Names {
  Q_DECLARE_TR_FUNCTIONS(Names)
};

}  // namespace

Wording word(StackMethod method) {
  switch (method) {
    case StackMethod::mean: return {Names::tr("Average"), Names::tr("Least noise, when nothing moves.")};
    case StackMethod::sum: return {Names::tr("Sum"), Names::tr("Adds up the light, for measuring.")};
    case StackMethod::min: return {Names::tr("Darkest"), Names::tr("Keeps dark things on a bright ground.")};
    case StackMethod::max: return {Names::tr("Brightest"), Names::tr("For star trails and projections.")};
    case StackMethod::median:
      return {Names::tr("Median"), Names::tr("Drops what moves, but keeps more noise.")};
    case StackMethod::stddev:
      return {Names::tr("Variation"), Names::tr("The standard deviation: shows what changed.")};
    case StackMethod::sigma:
      return {Names::tr("Sigma clipping"), Names::tr("Classic rejection, for 10 frames or more.")};
    case StackMethod::winsor:
      return {Names::tr("Winsorized clipping"), Names::tr("Firmer rejection, for noisy sky frames.")};
    case StackMethod::robust:
      return {Names::tr("Remove outliers"), Names::tr("An average without people, planes or specks.")};
    case StackMethod::focus:
      return {Names::tr("Sharpest parts"), Names::tr("Merges a focus bracket, front to back.")};
  }
  return {};
}

Wording word(Alignment alignment) {
  switch (alignment) {
    case Alignment::none: return {Names::tr("None"), Names::tr("Stacks the frames as they lie.")};
    case Alignment::automatic: return {Names::tr("Automatic"), Names::tr("Picks one of the ways below.")};
    case Alignment::shift:
      return {Names::tr("By shifting"), Names::tr("Moves without turning: microscopes and planets.")};
    case Alignment::stars: return {Names::tr("By stars"), Names::tr("Follows drift and any rotation.")};
    case Alignment::features:
      return {Names::tr("By details"), Names::tr("For handheld photos and focus brackets.")};
  }
  return {};
}

Wording word(MorphOp op) {
  switch (op) {
    case MorphOp::erode:
      return {Names::tr("Erode"), Names::tr("Shrinks bright things, such as stars and specks.")};
    case MorphOp::dilate:
      return {Names::tr("Dilate"), Names::tr("Grows bright things and shrinks dark ones.")};
    case MorphOp::open:
      return {Names::tr("Open"), Names::tr("Removes bright things smaller than the shape.")};
    case MorphOp::close: return {Names::tr("Close"), Names::tr("Fills dark gaps smaller than the shape.")};
    case MorphOp::gradient: return {Names::tr("Gradient"), Names::tr("Leaves only the edges.")};
    case MorphOp::tophat:
      return {Names::tr("Top-hat"), Names::tr("Keeps small bright things and removes the background.")};
    case MorphOp::blackhat:
      return {Names::tr("Black-hat"), Names::tr("Keeps small dark things, shown bright.")};
  }
  return {};
}

Wording word(Scene scene) {
  switch (scene) {
    case Scene::plain: return {Names::tr("Plain stack"), Names::tr("Set up to average the frames.")};
    case Scene::night_sky: return {Names::tr("Night sky"), Names::tr("Set up to align the stars.")};
    case Scene::handheld: return {Names::tr("Handheld burst"), Names::tr("Set up to align and cut noise.")};
    case Scene::moving_subjects:
      return {Names::tr("Fixed camera, moving subjects"), Names::tr("Set up to remove passers-by.")};
    case Scene::star_trails: return {Names::tr("Star trails"), Names::tr("Set up to draw the stars' paths.")};
    case Scene::focus_bracket:
      return {Names::tr("Focus bracket"), Names::tr("Set up to be sharp throughout.")};
    case Scene::microscope: return {Names::tr("Microscope stack"), Names::tr("Set up to project the stack.")};
  }
  return {};
}

Wording word(Role group) {
  switch (group) {
    case Role::light: return {Names::tr("Lights"), Names::tr("The frames of your subject")};
    case Role::dark:
      return {Names::tr("Darks"),
              Names::tr("Taken with the cap on, as long as the lights. They remove hot pixels and glow.")};
    case Role::flat:
      return {Names::tr("Flats"), Names::tr("Taken of an even light. They remove dust and dark corners.")};
    case Role::bias:
      return {Names::tr("Bias"),
              Names::tr("The shortest exposure, with the cap on. They remove the sensor's offset.")};
    case Role::flat_dark:
      return {Names::tr("Flat darks"), Names::tr("Taken with the cap on, as long as the flats")};
  }
  return {};
}

}  // namespace cairn::ui
