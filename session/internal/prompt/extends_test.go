package prompt_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/session/internal/prompt"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// play is a random conversation, whose every request is checked against the one before.
type play struct {
	*chat
	t    *testing.T
	rand *rand.Rand
	// tightened means that something has been taken away from the model since the last request, or that the speaker has changed.
	tightened bool
	memories  []string
	// answered holds, by the text of each reply, the request that it answered.
	answered              map[string][]string
	requests, compactions int
}

func TestAtSizeEachRequestExtendsTheLast(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := &play{chat: newChat(30_000), t: t, rand: rand.New(rand.NewPCG(seed, 0)), answered: map[string][]string{}} //nolint:gosec // The seed makes a failure repeat.
			p.Shared = seed%4 == 0
			p.say("ada", "hello")
			for range 70 {
				p.changeSomething()
				p.playTurn()
			}
			if p.compactions == 0 || p.compactions > p.requests/8 {
				t.Errorf("%d of %d requests were compacted", p.compactions, p.requests)
			}
		})
	}
}

func (p *play) changeSomething() {
	n := p.rand.IntN(20)
	switch p.rand.IntN(16) {
	case 0, 1, 2:
		p.next.StartedAt = p.next.StartedAt.Add(time.Minute)
	case 3, 4:
		p.next.Page.Context = p.anyPage()
	case 5:
		p.next.Origin = []turn.Origin{turn.Typed, turn.Spoken, turn.Routine}[n%3]
	case 6:
		p.offPage = []string{"filter", "scroll"}[:n%3]
	case 7, 8:
		p.wanted = []string{fmt.Sprint("action", n), fmt.Sprint("action", n+1)}
	case 9:
		p.memories = slices.Insert(p.memories, 0, fmt.Sprint("fact ", p.requests))
	case 10:
		p.Speaker.Name = fmt.Sprint("name ", n)
	case 11:
		p.memories, p.tightened = p.memories[:len(p.memories)/2], true
	case 12:
		p.Speaker.Permissions, p.tools[fmt.Sprint("action", n)], p.tightened = []string{"money"}[:n%2], nil, true
	}
	p.remember(p.memories...)
}

func (p *play) anyPage() []thread.Fact {
	return []thread.Fact{{Value: strings.Repeat("p", p.rand.IntN(1500))}}[:p.rand.IntN(2)]
}

func (p *play) playTurn() {
	speaker := p.Speaker.Sub
	if p.Shared && p.rand.IntN(5) == 0 {
		speaker, p.tightened = map[string]string{"ada": "bob", "bob": "ada"}[speaker], true
	}
	p.say(speaker, strings.Repeat("w", 1+p.rand.IntN(200)))
	for range p.rand.IntN(3) {
		proposed := read
		proposed.Audience = content.Audience{Permissions: p.Speaker.Permissions}
		p.call(proposed, strings.Repeat("r", p.rand.IntN(2500)))
		p.check()
		// An answer to a card can come from another page, and in another way.
		if p.rand.IntN(5) == 0 {
			p.Turn.Page.Update(thread.Page{Context: p.anyPage()})
			p.Turn.Listening = !p.Turn.Listening
		}
	}
	// A request that fails leaves an empty reply.
	p.reply([]string{"", fmt.Sprint("reply ", p.requests)}[min(1, p.rand.IntN(8))])
	p.check()
}

func (p *play) check() {
	p.t.Helper()
	request, preface := p.sent.Request, p.sent.Preface
	parts, last := flat(request), p.answered["the last"]
	compacted := preface != nil && preface.Compaction != nil
	if extended := len(parts) >= len(last) && slices.Equal(parts[:len(last)], last); !extended && !compacted && !p.tightened {
		same(p.t, "the start of the request", parts[:min(len(parts), len(last))], last)
		p.t.FailNow()
	}
	if size := prompt.Size(request.Messages...); size > p.Budget {
		p.t.Fatalf("request %d takes %d bytes", p.requests, size)
	}
	for i, m := range request.Messages {
		if answered, known := p.answered[m.Text]; known && (m.Replay != nil) != slices.Equal(parts[:i+1], answered) {
			p.t.Fatalf("in request %d, %q has the replay %v", p.requests, m.Text, m.Replay)
		}
	}
	if text := p.Messages[len(p.Messages)-1].Text; text != "" {
		p.answered[text] = parts
	}
	if compacted {
		p.compactions++
	}
	p.answered["the last"], p.tightened = parts, false
	p.requests++
}
