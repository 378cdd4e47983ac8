package voice

import (
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/api/agui"
	"github.com/sayso-dev/sayso/internal/panics"
	"github.com/sayso-dev/sayso/internal/speech"
	"github.com/sayso-dev/sayso/session"
)

const (
	// maxReplyParts allows several minutes of speech. What a model writes beyond it is only shown.
	maxReplyParts = 60
	heartbeat     = 5 * time.Second
)

// part is a clause or a sentence, as the value of a sayso.speech event. One with sound comes again for each chunk.
type part struct {
	Number     int    `json:"part"`
	Text       string `json:"text"`
	MessageID  string `json:"messageId,omitzero"`
	CardID     string `json:"cardId,omitzero"`
	Audio      []byte `json:"audio,omitzero"`
	SampleRate int    `json:"sampleRate,omitzero"`
	Failed     bool   `json:"failed,omitzero"`
}

// narrator speaks a run's parts in order, in a goroutine of its own, so that text never waits for sound.
type narrator struct {
	out   *agui.Writer
	queue chan part
	done  chan struct{}
	// reply is the context of the parts of messages. It ends early when a card opens or the run is stopped.
	reply           context.Context
	dropReply, stop context.CancelFunc

	// These belong to the caller's goroutine.
	message    string
	script     script
	replyParts int

	// These belong to the narrator's, until done.
	mute       bool
	characters int64
	failure    error
}

// startNarrator takes a nil speaker to mean that the client has voices of its own. If the run was not admitted, every part is marked as failed.
func startNarrator(ctx context.Context, out *agui.Writer, speaker *speech.Speaker, admitted bool) *narrator {
	n := &narrator{out: out, queue: make(chan part, 2*maxReplyParts), done: make(chan struct{}), mute: !admitted}
	ctx, n.stop = context.WithCancel(ctx)
	n.reply, n.dropReply = context.WithCancel(ctx)
	go n.run(ctx, n.queue, speaker)
	return n
}

// follow queues what has become complete of the assistant's messages.
func (n *narrator) follow(update session.Update) {
	for _, entry := range update.Entries {
		if entry.Kind == session.AssistantEntry {
			n.read(entry.ID, entry.Text, true)
		}
	}
	if update.Draft.ID != "" {
		n.read(update.Draft.ID, update.Draft.Text, false)
	}
}

func (n *narrator) read(id, text string, finished bool) {
	if n.replyParts == maxReplyParts {
		return
	}
	if id != n.message {
		n.message, n.script = id, script{}
	}
	parts := n.script.next(text, finished)
	for _, text := range parts[:min(len(parts), maxReplyParts-n.replyParts)] {
		n.replyParts++
		n.queue <- part{Text: text, MessageID: id}
	}
}

// say queues the server's own text, as it stands.
func (n *narrator) say(text, card string) {
	for _, text := range sentences(text) {
		n.queue <- part{Text: text, CardID: card}
	}
}

// wait returns once all that was queued has been sent. Nothing may be queued after it.
func (n *narrator) wait() {
	close(n.queue)
	for n.queue = nil; n.out.Flush() == nil; n.out.Update(session.Update{}) {
		select {
		case <-n.done:
			return
		case <-time.After(heartbeat):
		}
	}
}

// close cancels any synthesis, and returns the provider's failure if there was one.
func (n *narrator) close() error {
	n.stop()
	if n.queue != nil {
		close(n.queue)
	}
	<-n.done
	return n.failure
}

func (n *narrator) run(ctx context.Context, queue <-chan part, speaker *speech.Speaker) {
	defer close(n.done)
	if err := panics.Catch(func() error { n.speakAll(ctx, queue, speaker); return nil }); err != nil {
		n.failure = err
		// The rest is dropped, so that whoever queues it is not blocked.
		for range queue { //nolint:revive // Receiving is all there is to do.
		}
	}
}

func (n *narrator) speakAll(ctx context.Context, queue <-chan part, speaker *speech.Speaker) {
	var reading *speech.Reading
	if speaker != nil && !n.mute {
		reading = speaker.Begin(ctx)
		defer reading.Close()
	}
	number := 0
	for p := range queue {
		number++
		p.Number = number
		if p.MessageID != "" {
			n.speak(n.reply, reading, p)
		} else {
			n.speak(ctx, reading, p)
		}
	}
}

func (n *narrator) speak(ctx context.Context, reading *speech.Reading, p part) {
	send := func(p part) {
		if ctx.Err() == nil {
			n.out.Custom("sayso.speech", &p)
			_ = n.out.Flush() // A broken connection ends ctx.
		}
	}
	if p.Failed = n.mute; p.Failed || reading == nil || ctx.Err() != nil {
		send(p)
		return
	}
	err := reading.Say(ctx, p.Text, p.CardID != "", func(sound speech.Sound) {
		chunk := p
		chunk.Audio, chunk.SampleRate = sound.PCM, sound.Rate
		send(chunk)
	})
	if err == nil || ctx.Err() != nil {
		n.characters += int64(utf8.RuneCountInString(p.Text))
		return
	}
	// A provider that is down would otherwise hold up the end of the run once for each part.
	n.failure, n.mute, p.Failed = err, !errors.Is(err, speech.ErrReworded), true
	send(p)
}
