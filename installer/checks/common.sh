# shellcheck shell=bash
# What the installers' checks share.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# stacks_the_sample BIN: the command line in that folder works.
stacks_the_sample() {
  local work
  work=$(mktemp -d)
  "$1/cairn" selftest --quiet
  "$1/cairn" sample "$work/sample" --quiet
  "$1/cairn" stack "$work/sample" -o "$work/result.tif" --quiet
  [[ $("$1/cairn" info "$work/result.tif") == *"mean of 12 frames"* ]] || fail "the sample was not stacked"
  rm -r "$work"
}

# knows_recipes MIME_FOLDER: the system's database there gives .cairn files their type.
knows_recipes() {
  grep -qF 'application/x-cairn-recipe:*.cairn' "$1/globs2" || fail ".cairn files have no type in $1"
}

# reads_every_kind BIN FOLDER: each file there can be stacked, and gives no word of an unknown camera.
reads_every_kind() {
  local work said
  work=$(mktemp -d)
  for file in "$2"/*; do
    said=$("$1/cairn" stack "$file" -o "$work/result.tif" --overwrite 2>&1) || fail "$said"
    [[ $said != *"does not know"* ]] || fail "$said"
    echo "Read $(basename "$file")"
  done
  rm -r "$work"
}

# opens_its_window BIN: on the X display in DISPLAY, the window appears and stays.
# A window that is only started could still die on a missing plugin, so the X server is asked.
opens_its_window() {
  local work window
  work=$(mktemp -d)
  "$1/cairn" sample "$work/sample" --quiet
  XDG_CONFIG_HOME=$work XDG_CACHE_HOME=$work XDG_STATE_HOME=$work XDG_RUNTIME_DIR=$work \
    QT_QPA_PLATFORM=xcb "$1/cairn-gui" "$work/sample" &
  window=$!
  for _ in {1..120}; do
    [[ $(xwininfo -root -tree) != *'Cairn"'* ]] || break
    sleep 0.5
  done
  sleep 3
  [[ $(xwininfo -root -tree) == *'Cairn"'* ]] || { kill "$window"; fail "no window appeared"; }
  [[ -z ${CAIRN_SCREENSHOT:-} ]] || xwd -root -silent >"$CAIRN_SCREENSHOT"
  kill "$window" || fail "the window did not stay open"
  wait "$window" || true
  rm -r "$work"
}
