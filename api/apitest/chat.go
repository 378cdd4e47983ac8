package apitest

import (
	"crypto/rand"
	"maps"
	"net/http"

	"github.com/sayso-dev/sayso/internal/identity"
)

// Input is part of an AG-UI input.
type Input = map[string]any

// Chat plays one user's page, with one thread open. It keeps no history, so each input holds only what is new.
type Chat struct {
	Node   *Node
	User   identity.User
	Thread string
	// Always is sent with every input.
	Always Input

	install *Install
}

// Chat opens a new thread for a user who has every permission that Manifest names.
func (in *Install) Chat(sub string) *Chat {
	user := identity.User{Sub: sub, Permissions: []string{"orders.read", "orders.write", "orders.refund"}}
	tools := []Input{{"name": "filter_table"}, {"name": "wipe_drafts"}}
	return &Chat{Node: in.Node, User: user, Thread: rand.Text(), Always: Input{"tools": tools}, install: in}
}

// On returns the same chat, served by another node.
func (c *Chat) On(node *Node) *Chat {
	other := *c
	other.Node = node
	return &other
}

// Token mints a fresh token for the user.
func (c *Chat) Token() string {
	return must(identity.Mint(c.install.Credentials.TokenSecret, "shop", c.User, c.install.Now()))(c.install.t)
}

// Do sends a request as the user, to a path under the app's.
func (c *Chat) Do(method, path string, body any) *Response {
	c.install.t.Helper()
	return c.Node.Do(method, App+path, c.Token(), body)
}

// Body makes a whole input of the parts.
func (c *Chat) Body(parts ...Input) Input {
	body := Input{"threadId": c.Thread, "runId": rand.Text(), "state": nil}
	for _, part := range append([]Input{c.Always}, parts...) {
		maps.Copy(body, part)
	}
	return body
}

// Open sends an input, and returns once the server has accepted or refused it. The caller closes the answer's body.
func (c *Chat) Open(parts ...Input) *http.Response {
	c.install.t.Helper()
	return c.Node.open("POST", App+"/agent", c.Token(), c.Body(parts...))
}

// Start sends an input, and returns once the server has accepted it.
func (c *Chat) Start(parts ...Input) *Run {
	c.install.t.Helper()
	return newRun(c.install.t, c.Open(parts...)) //nolint:bodyclose // The run closes it.
}

// Send sends an input and reads its run to the end. With no parts it is a sync.
func (c *Chat) Send(parts ...Input) *Run {
	c.install.t.Helper()
	return c.Start(parts...).Finish()
}

// Say sends one new message.
func (c *Chat) Say(text string) *Run {
	c.install.t.Helper()
	return c.Send(Words(text))
}

// Words are new user messages.
func Words(texts ...string) Input {
	var messages []Input
	for _, text := range texts {
		messages = append(messages, Input{"id": rand.Text(), "role": "user", "content": text})
	}
	return Input{"messages": messages}
}

// Tap presses a card's Confirm or Decline.
func Tap(card *Card, approved bool) Input { return Resolve(card, Input{"approved": approved}) }

// Resolve answers a card with any payload.
func Resolve(card *Card, payload any) Input {
	return Input{"resume": []Input{{"interruptId": card.ID, "status": "resolved", "payload": payload}}}
}

// About says which card the words of an input reply to. Sent with no words, it declines that card.
func About(card *Card) Input {
	return Input{"resume": []Input{{"interruptId": card.ID, "status": "cancelled"}}}
}

// Result answers a client call.
func Result(call, content string) Input {
	return Input{"messages": []Input{{"id": rand.Text(), "role": "tool", "toolCallId": call, "content": content}}}
}
