package rules

import (
	"slices"
	"time"

	"github.com/sayso-dev/sayso/api/apitest"
)

// runRoutines has both nodes look for routines that are due, mostly after an hour has passed.
func (w *world) runRoutines() {
	if w.chance(70) {
		w.setClock(w.now.Add(time.Hour))
	}
	w.note("both nodes run the routines that are due at %s", w.now.UTC().Format(time.TimeOnly))
	var due []*routine
	game, live := newPlay(nil), 0
	for _, r := range w.routines {
		if !r.live(w.now) {
			continue
		}
		if live++; !sameHour(r.tried, w.now) && w.now.Sub(r.tried) > 5*time.Minute && !w.paused && !w.outOfReach([]string{r.assistant}, w.users[r.sub]) {
			due = append(due, r)
		}
		r.tried = w.now
	}
	game.crowded = live > 1
	runDue := func(node *apitest.Node) response {
		if err := node.Routines.RunDue(w.t.Context()); err != nil {
			return response{body: err.Error()}
		}
		return response{status: 200}
	}
	threads, began := len(w.threads), w.now
	w.run(game, runDue, runDue)
	for _, r := range due {
		if r.started.Before(began) {
			w.fail("routine %s was due and did not start", r.tag)
		}
	}
	for _, th := range slices.Clone(w.threads[threads:]) {
		t := th.turns[th.owner]
		if len(w.query("SELECT key FROM threads WHERE key = $1", th.key)) == 0 {
			w.note("routine %s failed before it changed anything, so it may start again", t.routine.tag)
			w.threads = slices.DeleteFunc(w.threads, func(other *thread) bool { return other == th })
			t.routine.started = time.Time{}
			continue
		}
		w.run(newPlay(t), w.input(t.user, th, object{}))
		if w.now.Equal(began) && w.chance(50) {
			w.note("routine %s is due again, as if its node had died before recording the start", t.routine.tag)
			w.query("UPDATE routines SET next_at = (last_run->>'due')::timestamptz WHERE id = $1 RETURNING id", t.routine.id)
			w.run(&play{crowded: true}, runDue, runDue)
		}
	}
	w.checkDue(game, nil)
}

func sameHour(a, b time.Time) bool { return a.Truncate(time.Hour).Equal(b.Truncate(time.Hour)) }

// startRoutine requires that a routine starts once at most for each of its times, which are the full hours.
func (w *world) startRoutine(r *routine) *scope {
	w.note("routine %s starts", r.tag)
	if !r.live(w.now) || sameHour(r.started, w.now) {
		w.fail("a routine started that has ended, or has run for this time already")
	}
	r.started = w.now
	th := w.newThread(w.query("SELECT key FROM threads WHERE starts_with(key, $1) ORDER BY key DESC LIMIT 1", r.id)[0], r.sub)
	t := &turn{thread: th, speaker: r.sub, user: w.users[r.sub], routine: r, number: w.next()}
	t.script = func(s *scope) *proposal {
		return w.propose(s, pick(w, r.actions[0], r.actions[1], r.actions[1], "look"))
	}
	th.epoch, th.turns[r.sub] = w.epoch, t
	w.scopes[r.tag] = &scope{turn: t, tag: r.tag, assistants: []string{r.assistant}}
	return w.scopes[r.tag]
}
