# shellcheck shell=bash
# Sourced by the development scripts: where things are, and how to install them.
set -euo pipefail

DEV=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
ROOT=${DEV%/deploy/dev}
# Outside the home directory, since servers run as `nobody` when their caller is root.
CACHE=${LONGSHORE_CACHE:-/var/tmp}
TOOLS=$CACHE/longshore-tools
export ROOT TOOLS

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

have() { command -v "$1" >/dev/null; }

can_install_debs() { ((EUID == 0)) && have apt-get; }

# need_debs PACKAGE...
need_debs() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  can_install_debs || die "install these Debian packages, then try again: ${missing[*]}"
  echo "Installing ${missing[*]}" >&2
  apt-get update -qq >&2
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

# need_conda PREFIX PROGRAM SPEC...: installs the specs under PREFIX, unless PROGRAM is there.
need_conda() {
  local prefix=$1 program=$2
  shift 2
  [[ ! -x $prefix/bin/$program ]] || return 0
  have micromamba || die "install micromamba, which fetches $* from conda-forge, then try again"
  echo "Installing $* in $prefix" >&2
  (umask 022 && micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$@" >&2)
}
