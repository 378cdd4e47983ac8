#!/usr/bin/env bash
# Makes sure that the browser tests have a Chromium: the one in CHROMIUM or on PATH, Debian's, or Playwright's.
# Most tests prefer its headless shell, which is faster. The tests of the microphone need the full browser.
# The voice tests also need espeak-ng, which makes their recordings.
set -euo pipefail

if ! command -v espeak-ng >/dev/null; then
  if command -v apt-get >/dev/null && { [ "$(id -u)" = 0 ] || sudo -n true 2>/dev/null; }; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq espeak-ng
  else
    echo "browser.sh: install espeak-ng, which the voice tests need" >&2
    exit 1
  fi
fi

if [ -n "${CHROMIUM:-}" ]; then
  exit 0
fi
if [ "$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; then
  if ! command -v chromium >/dev/null || ! command -v chromium-headless-shell >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium chromium-headless-shell
  fi
elif ! command -v chromium >/dev/null; then
  cd "$(dirname "$0")/../../sdk/js"
  npx playwright-core install chromium
fi
