package dashboard

import (
	"strconv"
	"time"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
)

var keyWords = map[apps.KeyKind]struct{ label, use, variable string }{
	apps.TokenSecret:   {"Token secret", "Signs user tokens.", "SAYSO_TOKEN_SECRET"},
	apps.SigningSecret: {"Signing secret", "Verifies calls from Sayso.", "SAYSO_SIGNING_SECRET"},
	apps.PublishKey:    {"Publish key", "Publishes the registry.", "SAYSO_PUBLISH_KEY"},
}

func showKeys(r *ui.Request) error { return keysPage(r, "", "") }

func keysPage(r *ui.Request, rotated apps.KeyKind, shown string) error {
	return r.Page(ui.Page{Title: "Keys · Settings", Assets: []ui.Asset{style}}, settingsFrame(r, "/keys", keysTable(r, rotated, shown)))
}

func rotateKey(r *ui.Request) error {
	kind := apps.KeyKind(field(r, "kind"))
	hours, err := strconv.ParseUint(field(r, "overlapHours"), 10, 16)
	if err != nil {
		return fault.New(fault.Invalid, "overlap_invalid", "Choose how long the old key goes on working.")
	}
	// Reloading the page that shows a new key posts the form again. Without this check, that would replace the new key too.
	for _, key := range r.App.Keys(r.Now()) {
		if key.Kind == kind && keyStamp(key) != field(r, "replaces") {
			return fault.New(fault.Conflict, "key_changed", "This key was rotated since the page was loaded, so it was left as it is. Open Keys again.")
		}
	}
	shown, err := r.Apps.RotateKey(r.Context(), r.App.ID, kind, time.Duration(hours)*time.Hour, r.Actor.Name)
	if err != nil {
		return err
	}
	if r.App, err = r.Apps.Get(r.Context(), r.App.ID); err != nil {
		return err
	}
	return keysPage(r, kind, shown)
}

func keyStamp(key apps.KeyInfo) string { return key.CreatedAt.Format(time.RFC3339Nano) }

func endOverlap(r *ui.Request) error {
	if err := r.Apps.EndOverlap(r.Context(), r.App.ID, apps.KeyKind(field(r, "kind")), r.Actor.Name); err != nil {
		return err
	}
	return r.Done("The old key no longer works.", r.Path("settings/keys"))
}
