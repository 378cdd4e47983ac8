package session

import (
	"context"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

const maxCommentLength = 2000

// Feedback is what a person thought of a reply.
type Feedback struct {
	Rating  string    `json:"rating" enum:"up,down"`
	Comment string    `json:"comment,omitempty"`
	At      time.Time `json:"at"`
}

var errNoMessage = fault.New(fault.NotFound, "message_not_found", "You have no such thread, or it has no message with this id. A reply can be rated once it is finished.")

// Rate stores the caller's rating of a message, "up" or "down", in place of any earlier one. An empty rating removes it.
func (s *Service) Rate(ctx context.Context, caller Caller, key, messageID, rating, comment string) error {
	if !validID(messageID) {
		return errNoMessage
	}
	if utf8.RuneCountInString(comment) > maxCommentLength {
		return fault.New(fault.TooLarge, "comment_too_long", "A comment holds %d characters at most. Shorten it.", maxCommentLength)
	}
	thread := caller.threadID(key)
	if rating == "" {
		return s.config.DB.FeedbackDelete(ctx, store.FeedbackDeleteParams{ThreadID: thread, MessageID: messageID})
	}
	saved, err := s.config.DB.FeedbackSave(ctx, store.FeedbackSaveParams{
		AppID: caller.App.ID, ThreadID: thread, MessageID: messageID, Rating: rating, Comment: store.Text(comment), At: s.config.Now(),
	})
	if err == nil && saved == 0 {
		return errNoMessage
	}
	return err
}

// feedbackOf returns a thread's feedback by the position of its message.
func (s *Service) feedbackOf(ctx context.Context, thread uuid.UUID) (map[int32]*Feedback, error) {
	rows, err := s.config.DB.FeedbackListOfThread(ctx, thread)
	feedback := make(map[int32]*Feedback, len(rows))
	for _, row := range rows {
		feedback[row.Position] = &Feedback{Rating: row.Rating, Comment: row.Comment, At: row.At.UTC()}
	}
	return feedback, err
}
