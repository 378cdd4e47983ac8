#!/bin/sh
# Serves a real Whisper model and three real open voices on 127.0.0.1:PORT, for the live test.
#
#   tools/scripts/live-speech.sh PORT
#
# Whatever is missing is set up in .cache/live first (needs python3 and about 1 GB of downloads).
# They are ready when /health answers 200. The base URL ends in /v1, any model name will do, and
# the voices are ljspeech, john and cori.
set -eu

port=${1:?usage: tools/scripts/live-speech.sh PORT}
scripts=$(cd "$(dirname "$0")" && pwd)
cache=$scripts/../../.cache/live/speech

if [ ! -f "$cache/installed" ]; then
	command -v python3 >/dev/null || { echo "live-speech: install python3" >&2; exit 1; }
	python3 -m venv "$cache"
	"$cache/bin/pip" install --quiet --disable-pip-version-check faster-whisper==1.2.1 piper-tts==1.8.0 safetensors flask >&2
	touch "$cache/installed"
fi
exec "$cache/bin/python" "$scripts/live-speech.py" "$port" "$cache"
