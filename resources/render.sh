#!/bin/sh
# Renders the PNG files that the window embeds, because Qt's SVG module is not a dependency.
# Run it after changing an SVG file. It needs rsvg-convert and icotool (Debian: librsvg2-bin, icoutils).
set -eu
cd "$(dirname "$0")"
for side in 32 64 256; do
  rsvg-convert --width "$side" icons/cairn.svg --output "icons/cairn-$side.png"
done
icotool --create --output icons/cairn.ico icons/cairn-32.png icons/cairn-64.png --raw=icons/cairn-256.png
for glyph in theme/*.svg; do
  rsvg-convert --width 48 "$glyph" --output "${glyph%.svg}.png"
done
