package sayso

import (
	"context"
	"sync"
	"time"
)

// AnswerStore remembers which calls have run, so that a repeated id gets the first answer.
// Its methods are called concurrently.
type AnswerStore interface {
	// Claim records an id for at least keep, atomically: of all who claim it, only one gets true.
	// The others get its answer, or nil until that is saved. On an error the call does not run.
	Claim(ctx context.Context, id string, keep time.Duration) (claimed bool, first *Answer, err error)
	// Save records the answer of a claimed id.
	Save(ctx context.Context, id string, answer Answer) error
}

// MemoryStore is an AnswerStore for one process. It holds each answer for as long as Claim is told,
// and forgets all on a restart. The zero value is ready to use.
type MemoryStore struct {
	answers sync.Map // of id to *Answer, which is nil while the call runs
}

// Claim implements AnswerStore.
func (s *MemoryStore) Claim(_ context.Context, id string, keep time.Duration) (claimed bool, first *Answer, err error) {
	stored, seen := s.answers.LoadOrStore(id, (*Answer)(nil))
	if !seen {
		time.AfterFunc(keep, func() { s.answers.Delete(id) })
	}
	first, _ = stored.(*Answer)
	return !seen, first, nil
}

// Save implements AnswerStore.
func (s *MemoryStore) Save(_ context.Context, id string, answer Answer) error {
	// If the claim has expired, the answer is not stored, since no timer is left that would remove it.
	s.answers.CompareAndSwap(id, (*Answer)(nil), &answer)
	return nil
}
