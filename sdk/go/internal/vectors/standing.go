package main

func grants() []vector {
	by := func(action, method string) *request {
		return call(object{"action": action, "confirmation": object{"method": method}})
	}
	return []vector{
		good("locked and delegable, by a grant, which has no preview", by("email_order", "grant")),
		bad("locked and delegable, unasked", by("email_order", "none"), 403, "confirmation_required"),
		bad("locked and delegable, typed without its preview", by("email_order", "typed"), 403, "preview_required"),
		bad("locked to a yes and not delegable, by a grant", by("hold_order", "grant"), 403, "confirmation_required"),
		bad("locked to a tap though delegable, by a grant", by("purge_order", "grant"), 403, "confirmation_required"),
		good("locked with no confirmation, by a step-up's grant", by("note_order", "grant")),
		good("not locked, by a grant", by("refund_order", "grant")),
		good("a level and roles in another system's form", bearing(hs256(object{"level": "gold", "roles": object{"lead": true}, "sharedThreads": 7}))),
	}
}

func undos() []vector {
	undone := func(r *request) *request {
		r.Undo = object{"action": "hold_order", "arguments": object{"orderId": "undoable"}, "seconds": 60}
		return r.gives("ada undoable")
	}
	return []vector{
		runs("an undo is kept with the answer", 1, undone(call(order("undoable"))), undone(call(nil))),
		runs("a malformed undo is left out", 1, call(order("misnamed")).gives("ada misnamed")),
	}
}

func tokenRequests() []vector {
	ask := func(changes object) *request {
		return signed(changed(object{"type": "token.request", "id": "token_1", "app": "shop", "sub": "ada", "org": "acme", "routine": "routine_1"}, changes))
	}
	minted := func() *request {
		r := ask(nil)
		r.Status, r.Claims = 200, object{
			"sub": "ada", "org": "acme", "permissions": []string{"orders.read"}, "level": 60, "roles": []string{"lead"}, "sharedThreads": []string{"team"},
			"aud": "shop", "iat": now.Unix(), "exp": now.Unix() + 900,
		}
		return r
	}
	all := []vector{
		runs("a token request", 1, minted()),
		runs("a token is not stored", 3, minted(), ask(object{"sub": "bo"}).fails(403, "user_gone"), minted()),
		runs("a token for a user of another org", 1, ask(object{"org": nil}).fails(403, "user_gone")),
		runs("a look-up that fails", 1, ask(object{"sub": "broken"}).fails(500, "internal_error")),
		runs("a look-up that finds someone else", 1, ask(object{"sub": "mistaken"}).fails(500, "internal_error")),
		bad("a token request with no sub", ask(object{"sub": nil}), 400, "bad_call"),
		bad("a token request for another app", ask(object{"app": "bank"}), 403, "wrong_app"),
		bad("a token request under another secret", ask(nil).sign("token_1", now, signingSecret("odd")), 401, "bad_signature"),
		bad("an old token request", ask(nil).sign("token_1", ago(6), signingSecrets[0]), 401, "stale_call"),
		bad("a token request under another webhook-id", ask(nil).sign("token_2", now, signingSecrets[0]), 400, "bad_call"),
	}
	for i := range all {
		all[i].Routines = true
	}
	return append(all, bad("a token request with no routines", ask(nil), 404, "no_routines"))
}
