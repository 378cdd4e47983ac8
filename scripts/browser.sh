#!/usr/bin/env bash
# Makes sure that the browser tests have a Chromium: the one in CHROMIUM or on PATH, Debian's, or Playwright's.
set -euo pipefail

if [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null; then
  exit 0
fi
if [ "$(id -u)" = 0 ] && [ -f /etc/debian_version ] && ! grep -qi ubuntu /etc/os-release; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium
else
  cd "$(dirname "$0")/../sdk/js"
  npx playwright-core install chromium-headless-shell
fi
