package voice

import (
	"bytes"
	"errors"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/speech"
	"github.com/sayso-dev/sayso/internal/speech/speechtest"
)

// FuzzRecording holds that audio is either refused as the client's fault or has a length within the limit,
// since a negative one would refund a budget, and that bytes added to a WAV or an Ogg never shorten it.
func FuzzRecording(f *testing.F) {
	f.Add(speechtest.Silence(10 * time.Millisecond))
	f.Add(speechtest.WAV(make([]byte, 200), 1))
	for _, name := range []string{"chromium.webm", "opus.ogg", "vorbis.ogg"} {
		sample, err := os.ReadFile("../../internal/speech/testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(sample[:min(len(sample), 1000)])
	}
	f.Fuzz(func(t *testing.T, audio []byte) {
		sent := bytes.Clone(audio)
		u, err := Read(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), "POST", "/", bytes.NewReader(audio)), "thread")
		if err != nil {
			if refusal, known := errors.AsType[*fault.Error](err); !known || refusal.Kind != fault.Invalid && refusal.Kind != fault.TooLarge {
				t.Fatalf("refused with %v", err)
			}
			return
		}
		length := u.recording.Length
		if length < 0 || length > MaxLength+codecPadding {
			t.Fatalf("a recording of %s was taken", length)
		}
		start, err := speech.ReadRecording(sent[:len(sent)*3/4])
		if isWebM := sent[0] == 0x1a; err == nil && !isWebM && start.Length > length {
			t.Fatalf("its start lasts %s and the whole %s", start.Length, length)
		}
	})
}
