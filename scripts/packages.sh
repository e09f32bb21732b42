# Sourced by the other scripts: installs the Debian or Ubuntu packages that are missing.

BUILD_PACKAGES=(gcc g++ libc6-dev pkg-config libasound2-dev)
# Vulkan with Mesa's drivers (lavapipe draws without a GPU), what winit loads on X11, ffmpeg for recordings, and certificates for voices.
PLAY_PACKAGES=(libvulkan1 mesa-vulkan-drivers libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0 ffmpeg ca-certificates)

fail() {
  echo "error: $*" >&2
  exit 1
}

need_packages() {
  local package missing=() root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If the next step fails, install your system's equivalents of: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  echo "Installing missing system packages: ${missing[*]}" >&2
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    root=(sudo)
  fi
  # One unreachable third-party source fails the update, though the packages may still be there to install.
  "${root[@]}" apt-get update -qq >&2 || true
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

need_cargo() {
  command -v cargo >/dev/null || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  if ! command -v cargo >/dev/null; then
    echo "Rust is not installed: see https://rustup.rs" >&2
    return 1
  fi
}
