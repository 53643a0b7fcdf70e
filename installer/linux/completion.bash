# shellcheck shell=bash

_cairn() {
  local current=$2 previous=$3 command=${COMP_WORDS[1]} words=
  local operations="erode dilate open close gradient tophat blackhat"
  case $previous in
    --method) words="mean sum min max median stddev sigma winsor robust focus" ;;
    --normalize) words="none offset gain" ;;
    --weight) words="none noise" ;;
    --then) words="grey ${operations// /: }:" ;;
    --align) words="none auto shift stars features" ;;
    --crop) words="none common" ;;
    --along) words="z t" ;;
    --shape) words="disc square diamond" ;;
    --depth) words="8 16 32f" ;;
    --debayer) words="auto none RGGB BGGR GRBG GBRG" ;;
    --device) words="auto cpu cuda" ;;
    *)
      if ((COMP_CWORD == 1)); then
        words="stack grey morph replay info devices selftest sample --help --version"
      elif [[ $current == -* ]]; then
        words=$("$1" "$command" --help 2>/dev/null | grep -oE -- '--[a-z-]+')
      elif [[ $command == morph ]] && ((COMP_CWORD == 2)); then
        words=$operations
      fi
      ;;
  esac
  # With no match, bash completes file names.
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  if [[ ${COMPREPLY[0]:-} == *: ]]; then compopt -o nospace; fi
}

complete -o default -F _cairn cairn
