package dashboard

import (
	"errors"
	"net/http"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
)

func pause(r *ui.Request) error {
	err := r.Apps.Pause(r.Context(), r.App.ID, field(r, "message"), r.Actor.Name, apps.NoPauseBut(field(r, "seen")))
	return answerPause(r, err, "Paused. No action starts until you resume.")
}

func resume(r *ui.Request) error {
	err := r.Apps.Resume(r.Context(), r.App.ID, r.Actor.Name, apps.NoPauseBut(field(r, "seen")))
	return answerPause(r, err, "The assistant answers again.")
}

func answerPause(r *ui.Request, refusal error, done string) (err error) {
	back := localPath(field(r, "back"), r.Path(""))
	if refusal == nil {
		return r.Done(done, back)
	} else if !errors.Is(refusal, apps.ErrPausedMeanwhile) {
		return refusal
	}
	if r.App, err = r.Apps.Get(r.Context(), r.App.ID); err != nil {
		return err
	}
	return r.Page(ui.Page{Title: "Paused", Status: http.StatusConflict, PauseNotice: pausedMeanwhile(r, field(r, "message"))}, pausedPage(back))
}
