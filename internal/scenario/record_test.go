package scenario

import (
	"testing"

	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/session"
)

func TestARecordingExpectsTheCitationsOfEachStep(t *testing.T) {
	t.Parallel()
	const cited = `A photo. [[1]](https://help.test/a#b "Shipping › Damage") [[2]](https://help.test/a#c "Shipping › Loss")`
	for firstReply, want := range map[string]string{
		cited:      `[{"say":"Damage?","reply":{"cites":["Shipping"]}},{"say":"Thanks"}]`,
		"A photo.": `[{"say":"Damage?"},{"say":"Thanks","reply":{"contains":["Any time."]}}]`,
	} {
		timeline := session.Timeline{Moments: []session.Moment{
			{Role: "user", Text: "Damage?"}, {Role: "model", Text: firstReply}, {Role: "user", Text: "Thanks"}, {Role: "model", Text: "Any time."},
		}}
		if got := string(store.Document(record(timeline, registry.NewRevision(&registry.Manifest{}, nil)).Steps)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
