package shop

import "net/http"

// The shop's permissions. Sayso learns who has which from the user token alone.
const (
	permRead   = "orders.read"
	permShip   = "orders.ship"
	permRefund = "orders.refund"
	permCancel = "orders.cancel"
)

const userCookie = "shop_user"

type user struct {
	ID, Name, Role string
	Permissions    []string
}

// users are the shop's staff. The first is signed in by default.
var users = []user{
	{"maya", "Maya Okafor", "support agent", []string{permRead, permShip, permRefund}},
	{"theo", "Theo Lindqvist", "trainee", []string{permRead}},
	{"ines", "Inês Carvalho", "manager", []string{permRead, permShip, permRefund, permCancel}},
}

// currentUser stands where a real app checks its login. Here anyone may be anyone.
func currentUser(r *http.Request) user {
	if cookie, err := r.Cookie(userCookie); err == nil {
		if u, ok := userByID(cookie.Value); ok {
			return u
		}
	}
	return users[0]
}

func switchUser(w http.ResponseWriter, r *http.Request) {
	u, ok := userByID(r.PostFormValue("user"))
	if !ok {
		http.Error(w, "There is no such user. Choose one from the list.", http.StatusBadRequest)
		return
	}
	//nolint:gosec // Not Secure, because the demo is served over plain HTTP.
	http.SetCookie(w, &http.Cookie{Name: userCookie, Value: u.ID, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

func userByID(id string) (user, bool) {
	for _, u := range users {
		if u.ID == id {
			return u, true
		}
	}
	return user{}, false
}
