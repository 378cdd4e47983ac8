package speech

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	// sayTimeLimit bounds the time to speak one part, which is a sentence at most.
	sayTimeLimit = 20 * time.Second
	// maxPartBytes is well over a minute of sound.
	maxPartBytes = 8 << 20
	chunkBytes   = 32 << 10
	// openAIRate is the sample rate of Realtime's sound, and of any sound that comes with no header.
	openAIRate = 24_000
)

// Sound is whole samples of 16-bit little-endian mono PCM.
type Sound struct {
	PCM  []byte
	Rate int
}

// Speaker turns text into sound, through /audio/speech or Realtime.
type Speaker struct {
	provider
	voice    string
	realtime bool
}

// Reading says the parts of one reply, one after another. It is not safe for concurrent use.
type Reading struct {
	speaker *Speaker
	socket  *websocket.Conn
}

// Begin gets ready to speak. Call it while the text is still being written, and Close the reading after.
func (s *Speaker) Begin(ctx context.Context) *Reading {
	reading := &Reading{speaker: s}
	if s.realtime {
		_ = reading.connect(ctx) // Say tries again, and reports the cause.
	}
	return reading
}

// Say hands the text's sound to play as it arrives. Play must not keep it.
// With exact, no sound is played that the provider is known to have worded differently.
func (r *Reading) Say(ctx context.Context, text string, exact bool, play func(Sound)) error {
	ctx, cancel := context.WithTimeout(ctx, sayTimeLimit)
	defer cancel()
	switch {
	case !r.speaker.realtime:
		return r.speaker.say(ctx, text, play)
	case exact:
		return r.sayExactly(ctx, text, play)
	default:
		_, err := r.respond(ctx, text, play)
		return err
	}
}

// say asks for WAV, because bare PCM does not state its sample rate, and open voices use different rates.
func (s *Speaker) say(ctx context.Context, text string, play func(Sound)) error {
	body, err := json.Marshal(struct {
		Model  string `json:"model"`
		Input  string `json:"input"`
		Voice  string `json:"voice,omitempty"`
		Format string `json:"response_format"`
	}{s.model, text, s.voice, "wav"}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	response, err := s.post(ctx, "audio/speech", "application/json", body)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()

	sound := bufio.NewReaderSize(io.LimitReader(response.Body, maxPartBytes), chunkBytes)
	if strings.HasPrefix(response.Header.Get("Content-Type"), "audio/pcm") {
		return relay(sound, openAIRate, play)
	}
	wav, err := readWAVHeader(sound)
	if err != nil || wav.Channels != 1 || wav.Bits != 16 {
		return fmt.Errorf("/audio/speech answered with %.60s, and it must be WAV of 16 bits and one channel", response.Header.Get("Content-Type"))
	}
	return relay(io.LimitReader(sound, wav.size), int(wav.Rate), play)
}

// relay plays whatever has arrived, but never half a sample.
func relay(from io.Reader, rate int, play func(Sound)) error {
	buffer, held, played := make([]byte, chunkBytes), 0, false
	for {
		n, err := from.Read(buffer[held:])
		held += n
		if whole := held &^ 1; whole > 0 {
			play(Sound{buffer[:whole], rate})
			held, played = copy(buffer, buffer[whole:held]), true
		}
		switch {
		case errors.Is(err, io.EOF) && played:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("/audio/speech answered with no sound")
		case err != nil:
			return err
		}
	}
}
