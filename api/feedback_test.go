package api_test

import (
	"net/http"
	"testing"

	"github.com/sayso-dev/sayso/api/apitest"
)

// rateTogether has two members of a shared thread rate one reply. Only the first has spoken there.
func rateTogether(t *testing.T) (in *apitest.Install, hana, bob *apitest.Chat, path string) {
	in, hana, bob = startWithHR(t)
	hana.Say("hello")
	path = "/threads/team/messages/" + hana.Send().Snapshot[1].ID + "/feedback"
	hana.Do("PUT", path, `{"rating":"up","comment":"just right"}`).Want(http.StatusNoContent)
	bob.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK).Lacks("rating")
	bob.Do("PUT", path, `{"rating":"down","comment":"too short"}`).Want(http.StatusNoContent)
	return in, hana, bob, path
}

func TestEachMemberOfASharedThreadHasTheirOwnRating(t *testing.T) {
	_, hana, bob, path := rateTogether(t)
	bob.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK, "too short").Lacks("just right")
	hana.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK, "just right").Lacks("too short")
	bob.Do("PUT", path, `{}`).Want(http.StatusNoContent)
	bob.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK).Lacks("rating")
	hana.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK, "just right")
}

func TestARatingInASharedThreadIsExportedAndErasedWithItsAuthor(t *testing.T) {
	in, hana, bob, _ := rateTogether(t)
	const hers, his = `{"org":"acme","sub":"hana"}`, `{"org":"acme","sub":"bob"}`
	in.Admin("POST", apitest.App+"/users/export", hers).Want(http.StatusOK, "just right").Lacks("too short")
	in.Admin("POST", apitest.App+"/users/export", his).Want(http.StatusOK, "too short").Lacks("just right", "hello")
	in.Admin("POST", apitest.App+"/users/erase", his).Want(http.StatusOK, `"sharedThreads":1`)
	bob.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK).Lacks("rating")
	hana.Do("GET", "/threads/team/feedback", nil).Want(http.StatusOK, "just right")
}
