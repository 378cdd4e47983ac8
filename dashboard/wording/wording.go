// Package wording is the dashboard's pages on which people edit an app's texts, and keep the scenarios that test them.
package wording

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/accounts"
	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/wording"
	"github.com/sayso-dev/sayso/internal/wording/draft"
	"github.com/sayso-dev/sayso/registry"
)

const (
	shownActions = 25
	shownHistory = 10
	// longText is the number of characters past which a text is more likely a pasted manual than an instruction.
	longText = 20_000
)

var (
	//go:embed wording.css
	css    []byte
	assets = []ui.Asset{ui.NewAsset("wording.css", css)}
)

// Routes adds the pages.
func Routes(router *ui.Router) {
	const root = "/apps/{app}/wording"
	router.Get(root, accounts.View, func(r *ui.Request) error { return showTexts(r, nil) })
	router.Post(root, accounts.Steer, makeLive)
	router.Get(root+"/text", accounts.View, func(r *ui.Request) error { return showText(r, nil) })
	router.Post(root+"/text", accounts.Steer, saveText)
	router.Post(root+"/discard", accounts.Steer, discard)
	router.Post(root+"/reset", accounts.Steer, reset)

	router.Get(root+"/scenarios", accounts.View, func(r *ui.Request) error { return showScenarios(r, nil) })
	router.Post(root+"/scenarios", accounts.Steer, runScenarios)
	router.Get(root+"/scenario", accounts.View, func(r *ui.Request) error { return showScenario(r, nil) })
	router.Post(root+"/scenario", accounts.Steer, saveScenario)
	router.Post(root+"/scenario/delete", accounts.Steer, deleteScenario)
	router.Post("/apps/{app}/conversations/{id}/scenario", accounts.ReadConversations, recordScenario)
}

func draftOf(r *ui.Request) (*draft.Draft, error) {
	return draft.Read(r.Context(), r.Apps, r.App, r.Actor.PersonID)
}

func keyOf(r *ui.Request) wording.Key { return wording.Key(r.URL.Query().Get("key")) }

func pathOf(r *ui.Request, page string, key wording.Key) string {
	return r.Path("wording/" + page + "?key=" + url.QueryEscape(string(key)))
}

func number(text string) int32 {
	n, _ := strconv.ParseInt(text, 10, 32)
	return int32(n)
}

// view is what the pages about texts show.
type view struct {
	draft *draft.Draft
	// unseen has the draft's edits whose text has changed since they were made.
	unseen  registry.Problems
	problem string
	status  int
}

// viewOf returns refused itself, unless that is nil or a refusal which the page can show.
func viewOf(r *ui.Request, refused error) (v view, err error) {
	var isShown bool
	if v.problem, v.status, isShown = ui.Refusal(refused); refused != nil && !isShown {
		return v, refused
	}
	if v.draft, err = draftOf(r); err == nil {
		v.unseen, err = r.Apps.UnseenWording(r.Context(), r.App, v.draft.Edits)
	}
	return v, err
}

func (v view) conflict(key wording.Key) string {
	if i := slices.IndexFunc(v.unseen, func(p registry.Problem) bool { return p.Path == string(key) }); i >= 0 {
		return "This text " + v.unseen[i].Message + " after you began your edit."
	}
	return ""
}

func showTexts(r *ui.Request, refused error) error {
	v, err := viewOf(r, refused)
	if err != nil {
		return err
	}
	return r.Page(ui.Page{Title: "Wording", Assets: assets, Status: v.status}, textsPage(r, v))
}

// findActions returns the keys of the first actions that match the search, and how many more actions match.
func findActions(r *ui.Request) (keys []wording.Key, more int) {
	wanted, found := strings.ToLower(strings.TrimSpace(r.URL.Query().Get("q"))), 0
	for _, action := range r.App.Live.Actions() {
		if wanted == "" || strings.Contains(strings.ToLower(action.Name+" "+action.Title+" "+action.Description), wanted) {
			if found++; found <= shownActions {
				keys = append(keys, wording.OfAction(action.Name)...)
			}
		}
	}
	return keys, max(0, found-shownActions)
}

// outdated lists the overrides beneath which the published text has changed.
func outdated(r *ui.Request) (keys []wording.Key) {
	for _, override := range r.App.Live.Wording.Overrides() {
		if override.Beneath(r.App.Live.Manifest) != wording.Unchanged {
			keys = append(keys, override.Key)
		}
	}
	return keys
}

func liveText(r *ui.Request, key wording.Key) string {
	return r.App.Live.Wording.Live(key, r.App.Live.Manifest)
}

func publishedText(r *ui.Request, key wording.Key) string {
	text, _ := key.Published(r.App.Live.Manifest)
	return text
}

func textOf(r *ui.Request, edit wording.Edit) string {
	return *cmp.Or(edit.Text, new(publishedText(r, edit.Key)))
}

func lengthWarning(text string) string {
	length := utf8.RuneCountInString(text)
	if length <= longText {
		return ""
	}
	return fmt.Sprintf("This text has about %d,000 characters, and you pay for them each time that the model is sent it. Put reference material in Knowledge.", length/1000)
}

func showText(r *ui.Request, refused error) error {
	key, live := keyOf(r), r.App.Live
	if _, exists := key.Published(live.Manifest); !exists && live.Wording.Text(key) == nil {
		return key.Unknown()
	}
	v, err := viewOf(r, refused)
	if err != nil {
		return err
	}
	history, err := r.Apps.WordingHistory(r.Context(), r.App.ID, key, shownHistory)
	if err != nil {
		return err
	}
	typed, seen := liveText(r, key), live.Number
	if r.PostForm.Has("text") {
		typed, seen = r.PostForm.Get("text"), number(r.PostForm.Get("revision"))
	} else if edit := v.draft.Edit(key); edit != nil {
		typed = textOf(r, *edit)
	}
	return r.Page(ui.Page{Title: key.Label(), Assets: assets, Status: v.status}, textPage(r, v, key, typed, seen, history))
}

func saveText(r *ui.Request) error {
	own, err := draftOf(r)
	if err != nil {
		return err
	}
	kept, err := own.Save(r.Context(), wording.Edit{Key: keyOf(r), Text: new(r.PostForm.Get("text")), Seen: number(r.PostForm.Get("revision"))})
	switch {
	case err != nil:
		return showText(r, err)
	case kept:
		return r.Done("Saved in your draft. It is not live yet.", r.Path("wording"))
	default:
		return r.Done("That is the live text, so your draft has no edit of it.", r.Path("wording"))
	}
}

func discard(r *ui.Request) error {
	own, err := draftOf(r)
	if err != nil {
		return err
	}
	if err := own.Discard(r.Context(), keyOf(r)); err != nil {
		return err
	}
	return r.Done("The edit is discarded.", r.Path("wording"))
}

func makeLive(r *ui.Request) error {
	own, err := draftOf(r)
	if err == nil {
		err = own.MakeLive(r.Context(), r.Actor.Name, r.PostForm.Get("reason"))
	}
	if err != nil {
		return showTexts(r, err)
	}
	return r.Done("The wording is live, from each user's next message.", r.Path("wording"))
}

func reset(r *ui.Request) error {
	edit := wording.Edit{Key: keyOf(r), Seen: number(r.PostForm.Get("revision"))}
	if _, err := r.Apps.Reword(r.Context(), r.App.ID, []wording.Edit{edit}, r.Actor.Name, r.PostForm.Get("reason")); err != nil {
		return showText(r, err)
	}
	return r.Done("The text is reset.", r.Path("wording"))
}

// excerpt makes one short line of a text, and ends it with an ellipsis if there is more.
func excerpt(key wording.Key, text string) string {
	if key == wording.Suggestions {
		text = strings.ReplaceAll(text, "\n", " / ")
	}
	whole := strings.Join(strings.Fields(text), " ")
	if start := content.Headline(whole); start != whole {
		return start + "…"
	}
	return whole
}
