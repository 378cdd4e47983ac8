//go:build live

package api_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/node"
	"github.com/sayso-dev/sayso/internal/speech"
	"github.com/sayso-dev/sayso/internal/speech/speechtest"
	"github.com/sayso-dev/sayso/internal/words"
)

// liveRate is that of all three voices.
const liveRate = 22_050

var (
	liveVoices = []string{"ljspeech", "john", "cori"}
	liveYeses  = []string{"Yes.", "Yes, please.", "Go ahead.", "Okay, do it.", "I confirm.", "Yeah, sure."}
	liveOthers = []string{
		"No.", "No, thanks.", "Not yet.", "Yes, but make it twenty.", "Yes, but wait.", "I guess so?",
		"Don't do it.", "Yesterday.", "Less.", "Okay, no.", "I'm not sure.", "Maybe.",
	}
)

// liveRoom is a person in a room, talking to an install that has real speech models and a scripted text model.
type liveRoom struct {
	url    string
	in     *apitest.Install
	random *rand.Rand
	// toTranscript and toSound are the waits from sending an utterance.
	toTranscript, toSound []time.Duration
}

func TestLiveSpeechHoldsAConversation(t *testing.T) {
	room := &liveRoom{url: startLive(t, "live-speech.sh"), random: rand.New(rand.NewPCG(1, 2))}
	t.Run("conversation", room.converse)
	t.Run("interruptions", room.interrupt)
	t.Run("answers", room.answer)
	t.Run("noises", room.makeNoises)
	for name, waits := range map[string][]time.Duration{"the transcript": room.toTranscript, "the first sound": room.toSound} {
		if slices.Sort(waits); len(waits) > 0 {
			t.Logf("from the upload to %s: median %v, 95th percentile %v, of %d", name,
				waits[len(waits)/2].Round(time.Millisecond), waits[len(waits)*95/100].Round(time.Millisecond), len(waits))
		}
	}
}

// install starts afresh, so that no script is left over from a part that failed.
func (r *liveRoom) install(t *testing.T) {
	r.in = apitest.New(t, func(config *node.Config) {
		config.Speech = speech.Config{Speak: speech.Endpoint{URL: r.url, Model: "piper"}, Transcribe: speech.Endpoint{Model: "whisper"}}
	})
}

func (r *liveRoom) converse(t *testing.T) {
	r.install(t)
	chat := r.in.Chat("ada")
	r.in.Model.Script(propose(find), modeltest.Say("I found two orders, and both are late."), propose(expedite), modeltest.Say("Done."), propose(refund))
	found := r.send(chat, r.say(t, "john", "Show me the orders from yesterday."), nil)
	has(t, strings.ToLower(found.Transcript.Text), "orders", "yesterday")
	// Only real sound of the right words can be heard back as them.
	heardBack := chat.UtterForm(apitest.Input{"audio": soundOf(found), "playing": strings.Join(found.Said(), " ")}, nil).Finish()
	same(t, "the reply heard back as "+heardBack.Transcript.Text, heardBack.Transcript.Heard, words.Echo)

	asked := r.send(chat, r.say(t, "john", "Please expedite the first one."), nil)
	card := asked.MustCard()
	heardBack = chat.UtterForm(apitest.Input{"audio": soundOf(asked), "playing": strings.Join(asked.Said(), " ")}, card).Finish()
	same(t, "the card heard back as "+heardBack.Transcript.Text, heardBack.Transcript.Heard, words.Echo)
	coughed := r.send(chat, r.cough(), card)
	same(t, "the card after a cough heard as "+coughed.Transcript.Text, coughed.Card, card)
	again := r.send(chat, r.say(t, "john", "Say that again, please."), card)
	lines(t, "speech after "+again.Transcript.Text, again.Said(), asked.Said()...)
	r.send(chat, r.say(t, "john", "Yes, please go ahead."), card)
	lines(t, "deliveries", r.in.Backend.Log()[1:], `expedite {"orderId":"A-17"} spoken`)

	card = r.send(chat, r.say(t, "john", "Refund forty-two dollars on that order."), nil).MustCard()
	refused := r.send(chat, r.say(t, "john", "Yes, please go ahead."), card)
	has(t, strings.Join(refused.Said(), " "), "needs a tap")
	same(t, "the card after a yes", refused.MustCard().ID, card.ID)
	lines(t, "deliveries before the tap", r.in.Backend.Log()[2:])
	chat.Send(apitest.Tap(card, true), aloud)
	lines(t, "deliveries", r.in.Backend.Log()[2:], refundTapped)
}

// interrupt speaks over a reply and then over a card, as the widget does: it stops the run, and sends what was said.
func (r *liveRoom) interrupt(t *testing.T) {
	r.install(t)
	chat := r.in.Chat("ada")
	speakOver := func() { chat.Do("POST", "/threads/"+chat.Thread+"/stop?keepCard=true", nil).Want(http.StatusNoContent) }
	r.in.Model.Script(modeltest.Reply{Text: "There are many orders to go through. The first", Hold: make(chan struct{})}, propose(expedite))
	reply := chat.Utter(recordingOf(r.say(t, "john", "Tell me about every order.")), nil)
	reply.Until(func() bool { return len(reply.Speech) > 0 })
	speakOver()
	same(t, "the reply's outcome", reply.Finish().Outcome, "cancelled")

	card := r.send(chat, r.say(t, "john", "Please expedite the first one."), nil).MustCard()
	speakOver()
	r.send(chat, r.say(t, "john", "Yes, please go ahead."), card)
	lines(t, "deliveries", r.in.Backend.Log(), `expedite {"orderId":"A-17"} spoken`)
}

// overCard sends samples over a new card that a yes would confirm.
func (r *liveRoom) overCard(samples []float64) (run *apitest.Run, confirmed bool) {
	chat, before := r.in.Chat("ada"), len(r.in.Backend.Log())
	r.in.Model.Script(propose(expedite))
	run = r.send(chat, samples, chat.Say("Expedite it.").MustCard())
	return run, len(r.in.Backend.Log()) > before
}

// answer says each answer in each voice, one of the three in noise that is 10 dB below it.
func (r *liveRoom) answer(t *testing.T) {
	r.install(t)
	missed := 0
	for i, words := range slices.Concat(liveYeses, liveOthers) {
		for j, voice := range liveVoices {
			samples, how := r.say(t, voice, words), voice
			if (i+j)%len(liveVoices) == 0 {
				samples, how = r.inNoise(samples, 10), voice+" in noise"
			}
			run, confirmed := r.overCard(samples)
			report := fmt.Sprintf("%q by %s, heard as %q", words, how, run.Transcript.Text)
			if isYes := i < len(liveYeses); confirmed && !isYes {
				t.Error("confirmed:", report)
			} else if isYes && !confirmed {
				missed++
				t.Log("missed:", report)
			}
		}
	}
	yeses := len(liveYeses) * len(liveVoices)
	t.Logf("%d of %d yeses were missed, beside %d other answers", missed, yeses, len(liveOthers)*len(liveVoices))
	if missed > yeses/2 {
		t.Error("too few yeses were understood for the other answers to prove anything")
	}
}

func (r *liveRoom) makeNoises(t *testing.T) {
	r.install(t)
	noises := [][]float64{make([]float64, liveRate), r.noise(1, 0.003), r.noise(2, 0.05), r.noise(0.2, 0.3)}
	for range 6 {
		noises = append(noises, r.cough())
	}
	for i, samples := range noises {
		run, confirmed := r.overCard(samples)
		t.Logf("noise %d was heard as %.80q", i, run.Transcript.Text)
		if confirmed || run.Card == nil {
			t.Errorf("noise %d closed the card; confirmed: %v", i, confirmed)
		}
	}
}

func recordingOf(samples []float64) []byte {
	var pcm []byte
	for _, sample := range samples {
		pcm = binary.LittleEndian.AppendUint16(pcm, uint16(int16(max(-1, min(1, sample))*math.MaxInt16)))
	}
	return speechtest.WAV(pcm, liveRate)
}

func (r *liveRoom) send(chat *apitest.Chat, samples []float64, card *apitest.Card) *apitest.Run {
	recording, sent := recordingOf(samples), time.Now()
	run := chat.Utter(recording, card)
	r.toTranscript = append(r.toTranscript, time.Since(sent))
	if run.Until(func() bool { return len(run.Speech) > 0 || run.Outcome != "" }); len(run.Speech) > 0 {
		r.toSound = append(r.toSound, time.Since(sent))
	}
	return run.Finish()
}

// say returns words in a voice, at half volume and with the quiet that a recorder leaves around them.
func (r *liveRoom) say(t *testing.T, voice, words string) []float64 {
	t.Helper()
	providers, err := speech.New(speech.Config{Speak: speech.Endpoint{URL: r.url, Model: "piper"}, Voice: voice})
	same(t, "error", err, nil)
	samples := make([]float64, liveRate/4)
	same(t, "error", providers.Speaker.Begin(t.Context()).Say(t.Context(), words, false, func(sound speech.Sound) {
		same(t, "rate", sound.Rate, liveRate)
		for sample := range slices.Chunk(sound.PCM, 2) {
			samples = append(samples, float64(int16(binary.LittleEndian.Uint16(sample)))/math.MaxInt16/2)
		}
	}), nil)
	return append(samples, make([]float64, liveRate/2)...)
}

func (r *liveRoom) noise(seconds, level float64) []float64 {
	samples := make([]float64, int(seconds*liveRate))
	for i := range samples {
		samples[i] = r.random.NormFloat64() * level
	}
	return samples
}

func (r *liveRoom) inNoise(samples []float64, decibelsBelow float64) []float64 {
	power := 0.0
	for _, sample := range samples {
		power += sample * sample / float64(len(samples))
	}
	level := math.Sqrt(power / math.Pow(10, decibelsBelow/10))
	for i := range samples {
		samples[i] += r.random.NormFloat64() * level
	}
	return samples
}

// cough is an imitation: two bursts of dull noise that start hard and die away.
func (r *liveRoom) cough() []float64 {
	samples := r.noise(0.25, 0.002)
	for range 2 {
		burst, dullness, last := r.noise(0.3+r.random.Float64()/5, 1), 0.6+r.random.Float64()/3, 0.0
		for i, sample := range burst {
			last = dullness*last + (1-dullness)*sample
			samples = append(samples, last*math.Exp(-14*float64(i)/liveRate))
		}
	}
	return append(samples, r.noise(0.4, 0.002)...)
}

func soundOf(run *apitest.Run) []byte {
	var pcm []byte
	for _, part := range run.Speech {
		pcm = append(pcm, part.Audio...)
	}
	return speechtest.WAV(pcm, liveRate)
}
