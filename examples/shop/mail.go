package shop

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

const (
	recallWithin = 10 * time.Minute
	keptEmails   = 20
)

type email struct {
	ID, Team, Text string
	From           user
	SentAt         time.Time
}

// outbox takes the place of a real mail service. It keeps the latest emails for the page to show, newest first.
type outbox struct {
	mu     sync.Mutex
	emails []email
}

func (o *outbox) list() []email {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.emails)
}

func (o *outbox) send(e email) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.emails = slices.Insert(o.emails[:min(len(o.emails), keptEmails-1)], 0, e)
}

func (o *outbox) recall(id, sender string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	i := slices.IndexFunc(o.emails, func(e email) bool { return e.ID == id && e.From.ID == sender })
	if i < 0 || time.Since(o.emails[i].SentAt) > recallWithin {
		return sayso.Refuse("cannot_recall", "You have no such email that can still be recalled.")
	}
	o.emails = slices.Delete(o.emails, i, i+1)
	return nil
}

type emailArgs struct {
	Team string `json:"team"`
	Text string `json:"text"`
}

type sentEmail struct {
	ID string `json:"emailId"`
}

// emailAction asks first, unless the user has delegated it. Either way it can be undone.
func emailAction(mail *outbox) sayso.Declaration {
	return sayso.Backend(sayso.Action{
		Name:         "email_team",
		Title:        "Email a team",
		Description:  "Sends a short email to one of the shop's own teams.",
		Summary:      "Email the {team} team",
		ConfirmLabel: "Send email",
		Permissions:  []string{permMail},
		Risk:         sayso.Medium,
		Level:        new(sayso.LevelMember),
		Delegable:    true,
		Refine: func(s *sayso.Schema) {
			s.Properties["team"].Enum = []any{"warehouse", "support"}
			s.Properties["text"].MaxLength = new(500)
		},
	}, func(_ context.Context, call *sayso.Call, args emailArgs) (sayso.Undoable, error) {
		sent := sentEmail{ID: rand.Text()[:8]}
		mail.send(email{ID: sent.ID, Team: args.Team, Text: args.Text, From: user{ID: call.User.Sub, Name: call.User.Name}, SentAt: time.Now()})
		return sayso.WithUndo(sent, sayso.Undo{Action: "recall_email", Arguments: sent, Within: recallWithin}), nil
	})
}

func recallAction(mail *outbox) sayso.Declaration {
	return sayso.Backend(sayso.Action{
		Name:        "recall_email",
		Title:       "Recall an email",
		Description: "Takes back an email that the user sent in the last 10 minutes.",
		Permissions: []string{permMail},
		Risk:        sayso.Medium,
		Level:       new(sayso.LevelMember),
	}, func(_ context.Context, call *sayso.Call, args sentEmail) (sentEmail, error) {
		return args, mail.recall(args.ID, call.User.Sub)
	})
}
