package dashboard

import (
	"net/http"
	"strconv"
	"time"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
)

var keyWords = map[apps.KeyKind]struct{ label, use, variable string }{
	apps.TokenSecret:   {"Token secret", "Signs user tokens.", "SAYSO_TOKEN_SECRET"},
	apps.SigningSecret: {"Signing secret", "Verifies calls from Sayso.", "SAYSO_SIGNING_SECRET"},
	apps.PublishKey:    {"Publish key", "Publishes the registry.", "SAYSO_PUBLISH_KEY"},
}

func showKeys(r *ui.Request) error { return keysPage(r, "", "", nil) }

// keysPage reads the app again if it answers a form, so that it shows the keys as they are after the change.
func keysPage(r *ui.Request, rotated apps.KeyKind, shown string, refusal error) (err error) {
	if r.Method == http.MethodPost {
		if r.App, err = r.Apps.Get(r.Context(), r.App.ID); err != nil {
			return err
		}
	}
	return show(r, "Keys · Settings", refusal, func(problem string) templ.Component {
		return settingsFrame(r, "/keys", keysTable(r, rotated, shown, problem))
	})
}

func rotateKey(r *ui.Request) error {
	kind := apps.KeyKind(field(r, "kind"))
	hours, err := strconv.ParseUint(field(r, "overlapHours"), 10, 16)
	if err != nil {
		return fault.New(fault.Invalid, "overlap_invalid", "Choose how long the old key goes on working.")
	}
	shown, err := r.Apps.RotateKey(r.Context(), r.App.ID, kind, time.Duration(hours)*time.Hour, r.Actor.Name, apps.KeyIs(kind, field(r, "seen")))
	return keysPage(r, kind, shown, err)
}

func endOverlap(r *ui.Request) error {
	kind := apps.KeyKind(field(r, "kind"))
	if err := r.Apps.EndOverlap(r.Context(), r.App.ID, kind, r.Actor.Name, apps.KeyIs(kind, field(r, "seen"))); err != nil {
		return keysPage(r, "", "", err)
	}
	return r.Done("The old key no longer works.", r.Path("settings/keys"))
}
