// Package feedback stores what people think of the assistant's replies.
package feedback

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/id"
	"github.com/sayso-dev/sayso/internal/store"
)

const maxCommentLength = 2000

// Feedback is what a person thought of a reply.
type Feedback struct {
	Rating  string    `json:"rating" enum:"up,down"`
	Comment string    `json:"comment,omitempty"`
	At      time.Time `json:"at"`
	By      string    `json:"by,omitempty" doc:"In a timeline, the sub of whoever gave it."`
}

var errNoMessage = fault.New(fault.NotFound, "message_not_found", "You have no such thread, or it has no message with this id. A reply can be rated once it is finished.")

// Give stores a person's feedback on a message, in place of their earlier feedback. An empty rating removes it.
func Give(ctx context.Context, db *store.DB, app string, thread uuid.UUID, messageID string, given Feedback) error {
	if !id.Valid(messageID) {
		return errNoMessage
	}
	if utf8.RuneCountInString(given.Comment) > maxCommentLength {
		return fault.New(fault.TooLarge, "comment_too_long", "A comment holds %d characters at most. Shorten it.", maxCommentLength)
	}
	if given.Rating == "" {
		return db.FeedbackDelete(ctx, store.FeedbackDeleteParams{ThreadID: thread, MessageID: messageID, Sub: given.By})
	}
	saved, err := db.FeedbackSave(ctx, store.FeedbackSaveParams{
		AppID: app, ThreadID: thread, MessageID: messageID, Sub: given.By, Rating: given.Rating, Comment: store.Text(given.Comment), At: given.At,
	})
	if err == nil && saved == 0 {
		return errNoMessage
	}
	return err
}

// OfThread returns everyone's feedback in a thread, newest first, by the position of its message.
func OfThread(ctx context.Context, db *store.DB, thread uuid.UUID) (map[int32][]Feedback, error) {
	rows, err := db.FeedbackListOfThread(ctx, thread)
	feedback := make(map[int32][]Feedback, len(rows))
	for _, row := range rows {
		feedback[row.Position] = append(feedback[row.Position], Feedback{Rating: row.Rating, Comment: row.Comment, At: row.At.UTC(), By: row.Sub})
	}
	return feedback, err
}

// ByMessage returns one person's feedback in a thread, by the id of its message.
func ByMessage(ctx context.Context, db *store.DB, thread uuid.UUID, sub string) (map[string]Feedback, error) {
	rows, err := db.FeedbackListByMessage(ctx, store.FeedbackListByMessageParams{ThreadID: thread, Sub: sub})
	feedback := make(map[string]Feedback, len(rows))
	for _, row := range rows {
		feedback[row.ID] = Feedback{Rating: row.Rating, Comment: row.Comment, At: row.At.UTC()}
	}
	return feedback, err
}
