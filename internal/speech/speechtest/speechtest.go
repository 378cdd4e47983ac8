// Package speechtest is a scripted speech provider. It transcribes, and speaks through /audio/speech
// and Realtime, over real HTTP, and remembers what it was asked.
package speechtest

import (
	"encoding/binary"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/speech"
)

// Rate is the sample rate of /audio/speech. It is not OpenAI's, so that nothing can assume that.
const Rate = 22_050

// Request is one transcription or one text to speak.
type Request struct {
	Key, Model string
	// Language, Hint and File are for a transcription, and Voice and Text for speech.
	Language, Hint, File string
	Voice, Text          string
}

// Voicing is the answer to one request for speech. The zero value speaks at once.
type Voicing struct {
	Fail bool
	// Hang says nothing, and is closed when the request is cancelled.
	Hang chan<- struct{}
	// Reworded is what Realtime says in place of the text.
	Reworded string
}

// Server is the provider. It is safe for concurrent use.
type Server struct {
	// URL is the base URL, ending in /v1.
	URL string
	// Hanging gets a value when a request begins to hang.
	Hanging chan struct{}

	mu          sync.Mutex
	transcripts []string
	voicings    []Voicing
	requests    []Request
}

// New starts a provider on a loopback port, and stops it when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	s, mux := &Server{Hanging: make(chan struct{}, 16)}, http.NewServeMux()
	mux.HandleFunc("POST /v1/audio/transcriptions", s.transcribe)
	mux.HandleFunc("POST /v1/audio/speech", s.speak)
	mux.HandleFunc("GET /v1/realtime", s.realtime)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL + "/v1"
	return s
}

// Config uses this provider for both halves of voice.
func (s *Server) Config() speech.Config {
	return speech.Config{Speak: speech.Endpoint{URL: s.URL, Key: "the-install-speech-key", Model: "mouth"}, Transcribe: speech.Endpoint{Model: "ear"}}
}

// Hear queues transcripts, one a request. With none queued, transcription fails.
func (s *Server) Hear(transcripts ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transcripts = append(s.transcripts, transcripts...)
}

// Script queues voicings, one a request.
func (s *Server) Script(voicings ...Voicing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.voicings = append(s.voicings, voicings...)
}

// Requests returns every request so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// next records a request, and takes its answer from a queue.
func next[T any](s *Server, request Request, queue *[]T) (answer T, queued bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request)
	if queued = len(*queue) > 0; queued {
		answer, *queue = (*queue)[0], (*queue)[1:]
	}
	return answer, queued
}

func (s *Server) transcribe(w http.ResponseWriter, r *http.Request) {
	_, file, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	text, queued := next(s, Request{
		Key: r.Header.Get("Authorization"), Model: r.FormValue("model"), Language: r.FormValue("language"), Hint: r.FormValue("prompt"), File: file.Filename,
	}, &s.transcripts)
	if !queued {
		http.Error(w, `{"error":{"message":"No transcript is scripted."}}`, http.StatusInternalServerError)
		return
	}
	_ = json.MarshalWrite(w, map[string]string{"text": text})
}

func (s *Server) speak(w http.ResponseWriter, r *http.Request) {
	var asked map[string]string
	body, _ := io.ReadAll(r.Body)
	if err := json.Unmarshal(body, &asked); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	voicing, _ := next(s, Request{Key: r.Header.Get("Authorization"), Model: asked["model"], Voice: asked["voice"], Text: asked["input"]}, &s.voicings)
	switch {
	case voicing.Fail:
		// Some providers quote the text in their errors.
		failure, _ := json.Marshal(map[string]map[string]string{"error": {"message": "A scripted failure: " + asked["input"]}})
		http.Error(w, string(failure), http.StatusInternalServerError)
	case voicing.Hang != nil:
		s.Hanging <- struct{}{}
		<-r.Context().Done()
		close(voicing.Hang)
	default:
		w.Header().Set("Content-Type", "audio/wav")
		_, _ = w.Write(WAV(Sound(asked["input"]), Rate))
	}
}

// Sound is the samples that the provider gives for a text: one for each of its bytes.
func Sound(text string) (pcm []byte) {
	for _, b := range []byte(text) {
		pcm = append(pcm, b, 0)
	}
	return pcm
}

// Silence is a recording of the given length.
func Silence(length time.Duration) []byte { return WAV(make([]byte, length.Milliseconds()*16), 8000) }

// WAV puts a header on 16-bit mono samples.
func WAV(pcm []byte, rate uint32) (wav []byte) {
	size := uint32(len(pcm)) //nolint:gosec // Tests stay far below 4 GiB.
	for _, field := range []any{[]byte("RIFF"), 36 + size, []byte("WAVEfmt "), uint32(16), []uint16{1, 1}, rate, 2 * rate, []uint16{2, 16}, []byte("data"), size, pcm} {
		wav, _ = binary.Append(wav, binary.LittleEndian, field)
	}
	return wav
}
