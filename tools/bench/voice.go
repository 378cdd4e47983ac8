package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/speech/speechtest"
)

const (
	// utteranceLength is a long request, and partLength the sound of one sentence, in seconds.
	utteranceLength = 5
	partLength      = 1
	voiceTargetMS   = 20
)

// voiceSuite measures how long the server takes from an utterance to its first sound, when every provider answers at once.
func voiceSuite(ctx context.Context, o options) error {
	r, err := startRig(ctx, o)
	if err != nil {
		return err
	}
	defer r.close()
	speech := httptest.NewServer(speechRoutes())
	r.onClose(speech.Close)
	node, err := r.startNode(ctx, r.db.url, "--speech-url="+speech.URL+"/v1", "--speech-model=mock", "--transcribe-model=mock")
	if err != nil {
		return err
	}
	s, recording := r.asServer(node), speechtest.WAV(make([]byte, utteranceLength*2*16_000), 16_000)

	var medians, tails samples
	for round := range 1 + o.rounds {
		waits := make(samples, o.turns)
		if round == 0 {
			waits = make(samples, o.warmUp)
		}
		for i := range waits {
			if waits[i], err = s.timeUtterance(ctx, recording); err != nil {
				return err
			}
		}
		if slices.Sort(waits); round > 0 {
			medians, tails = append(medians, waits.median()), append(tails, waits[len(waits)*95/100])
		}
	}

	fmt.Printf("%d rounds of %d utterances, one at a time, each %d seconds of WAV in a new thread, with %d actions. "+
		"The time includes the upload on loopback, Postgres, and the mocks of transcription, model and speech.\n", o.rounds, o.turns, utteranceLength, actionCount)
	printHead("to the first audio", "ms: median of rounds (lowest–highest)")
	printRow("median", medians.format(1))
	printRow("95th percentile", tails.format(1))
	printHead("measure", "target", "measured", "verdict")
	printTarget("ms to the first audio, 95th percentile", tails, voiceTargetMS)
	return voiceInBrowser(ctx, o)
}

func speechRoutes() http.Handler {
	routes, sound := http.NewServeMux(), speechtest.WAV(make([]byte, partLength*2*24_000), 24_000)
	routes.HandleFunc("POST /v1/audio/transcriptions", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_ = json.MarshalWrite(w, object{"text": fmt.Sprintf(promptFormat, textTurn, 0, rand.Text())})
	})
	routes.HandleFunc("POST /v1/audio/speech", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(sound) })
	return routes
}

// timeUtterance returns the milliseconds to the first audio. It fails unless the whole reply is then spoken.
func (s *server) timeUtterance(ctx context.Context, recording []byte) (milliseconds float64, err error) {
	t, err := s.newThread()
	if err != nil {
		return 0, err
	}
	url := strings.TrimSuffix(s.endpoint, "agent") + "threads/" + t.id + "/voice?locale=en-GB"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(recording))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Authorization", "Bearer "+t.token)
	sent := time.Now()
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()

	var spoken []string
	var last string
	lines := bufio.NewScanner(response.Body)
	for lines.Buffer(nil, 1<<20); lines.Scan(); {
		arrived := time.Since(sent)
		var event struct {
			Type  string `json:"type"`
			Value struct {
				Part  int    `json:"part"`
				Text  string `json:"text"`
				Audio string `json:"audio"`
			} `json:"value"`
		}
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data: ")); !ok || json.Unmarshal(data, &event) != nil {
			continue
		}
		if last = event.Type; event.Value.Audio != "" && event.Value.Part > len(spoken) {
			if spoken = append(spoken, event.Value.Text); len(spoken) == 1 {
				milliseconds = arrived.Seconds() * 1000
			}
		}
	}
	if last != "RUN_FINISHED" || strings.Join(spoken, " ") != replyText {
		return 0, errors.Join(fmt.Errorf("an utterance got %s, ended with %q, and was answered aloud with %.80q", response.Status, last, spoken), lines.Err())
	}
	return milliseconds, nil
}
