package apps

import (
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

// Precondition refuses a change whose author had not seen the app as it is. It runs under the app's lock.
type Precondition func(*App) error

// Stamp tells this key from any other of its kind.
func (k KeyInfo) Stamp() string { return k.CreatedAt.Format(time.RFC3339Nano) }

// KeyIs requires that a key is still the one with this stamp.
func KeyIs(kind KeyKind, stamp string) Precondition {
	return func(app *App) error {
		if app.secrets.Keys[kind].Stamp() == stamp {
			return nil
		}
		return fault.New(fault.Conflict, "key_changed",
			"This key has been replaced since the page was loaded, by a colleague or by an earlier press, so nothing more was changed. If nobody has copied the new key, rotate it again.")
	}
}

// Stamp tells this pause from any other. It is empty for nil.
func (p *Pause) Stamp() string {
	if p == nil {
		return ""
	}
	return p.At.Format(time.RFC3339Nano)
}

// ErrPausedMeanwhile is the refusal of NoPauseBut.
var ErrPausedMeanwhile = fault.New(fault.Conflict, "pause_changed", "The assistant has been paused since the page was loaded.")

// NoPauseBut requires that the app has no pause, or the one with this stamp.
func NoPauseBut(stamp string) Precondition {
	return func(app *App) error {
		if app.Paused != nil && app.Paused.Stamp() != stamp {
			return ErrPausedMeanwhile
		}
		return nil
	}
}
