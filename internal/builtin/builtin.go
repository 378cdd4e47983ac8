// Package builtin defines the actions that Sayso carries out itself. Each has a package below this one.
//
// Their calls pass the gate like any other. A built-in is an executor that also sees an Env: a few
// facts of the turn, and a way to ask the decision about the app's actions.
package builtin

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/card"
	"github.com/sayso-dev/sayso/internal/citation"
	"github.com/sayso-dev/sayso/internal/content"
	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/executor"
	"github.com/sayso-dev/sayso/internal/file"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/internal/locale"
	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/offer"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/turn"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Action is one built-in. Definition, Available, and one of Execute and Card are required.
type Action struct {
	// Definition is the action as a manifest would publish it. Its name starts with "sayso_".
	Definition registry.Action
	// CardTitle is the title of an action that can be put on a card, in each language. It takes the place of Definition.Title.
	CardTitle sentence.Key
	// Available reports whether the action exists in a turn. It is asked for every model request, so it must be cheap.
	// If its answer changes within a thread, the provider's cache of that thread is lost.
	Available func(*Env) bool
	// Execute runs a claimed call.
	Execute func(context.Context, *Env, executor.Call) executor.Outcome
	// Preview checks a call, and says what its card shows. It is asked if Definition.Preview is set.
	Preview func(context.Context, *Env, executor.Call) executor.Outcome
	// Card is for an action that does nothing but put a card to the person. Their answer is the call's result.
	Card func(env *Env, arguments jsontext.Value) card.Card

	// Instructions are added to the system message while the action is offered. They must not change from turn to turn.
	Instructions func(*Env) []string
	// Recall gives the model data ahead of the turn's words, whether or not the action is offered. Each part needs an ID.
	// Sent has the IDs that the model was given earlier in the thread. One that is not returned again is sent no more.
	Recall func(ctx context.Context, env *Env, sent []string) (content.Parts, error)
	// Prepare runs before each model request, to fetch what the offer needs. It must cost nothing in an app that has no use for it.
	Prepare func(ctx context.Context, env *Env, so Progress)
	// Finds returns the app's actions that a call has found, by position. Their definitions follow its result.
	Finds func(env *Env, arguments jsontext.Value) []int
	// Quotes is for an action whose arguments hold values of another action's arguments. It returns that action and those
	// values, as an object whose names may repeat, so that the sensitive ones are masked. The call may not be valid.
	Quotes func(arguments jsontext.Value) (action string, quoted jsontext.Value)
	// Citations, if set, lets replies cite the action's results.
	Citations *Citations
	// Opening, if set, lets a page begin a turn with a call of this action.
	Opening *Opening

	// ChangesMemory reports whether a call changes what is remembered in a way that the person's words of this turn do not say.
	// The arguments have not been checked yet.
	ChangesMemory func(arguments jsontext.Value, said string) bool

	Privacy Privacy
	// Listed keeps the action from an assistant that is limited to a list of actions, unless the list names it.
	Listed bool
	// ForAgents serves the action to outside agents too.
	ForAgents bool

	// Tool is set by NewTable.
	Tool *model.Tool
}

// Progress is what has happened in a turn so far.
type Progress interface {
	// Said is the person's words.
	Said() string
	// LastArguments are those of each call of an action that the model's last reply made, and that succeeded.
	LastArguments(action string) []jsontext.Value
}

// Citations describes results that replies may cite.
type Citations struct {
	// Sources lists what can be cited in a result, as it is stored.
	Sources func(result string) []citation.Source
	// Record returns the writes that note what a finished turn searched for and cited.
	Record func(*Env, citation.Use) []store.Write
}

// Privacy is how much of an action's use is hidden from the other members of a shared thread.
type Privacy int

// The degrees of privacy.
const (
	Public Privacy = iota
	// PrivateCall hides a call's arguments, preview and result.
	PrivateCall
	// PrivateAnswer also hides the replies that are written from the result.
	PrivateAnswer
)

// Opening describes a turn that begins with a built-in's call, and not with words.
type Opening struct {
	Origin turn.Origin
	// Title is that of a thread which begins so.
	Title sentence.Key
	// Refusal is the answer when such a turn cannot begin now.
	Refusal error
	// Claim returns a write that fails with Refusal unless the turn is due.
	Claim func(*Env) store.Write
	// Release returns a write that undoes the claim, for a turn that failed. Its Env has only the app, the user,
	// the time zone and the time at which the turn began.
	Release func(*Env) store.Write
}

// Env is all that a built-in may know about the turn in which it is called.
type Env struct {
	App *apps.App
	// User is the speaker. A built-in never runs with anyone else's token.
	User   *identity.User
	Origin turn.Origin
	// Shared means that other people read the thread.
	Shared bool
	// Assistants are the turn's assistant, and then each that has been handed a task.
	Assistants []string
	// Locale and TimeZone are as the person's page named them.
	Locale, TimeZone string
	Now              time.Time
	// Catalog holds the actions of the session's revision that the user may run.
	Catalog *offer.Catalog
	// Decide gives the decision on one of the app's actions, named as the manifest or as the model knows it.
	// It ignores what the person has declined in this turn. The entry is nil if there is no such action.
	Decide func(action string) (*registry.Entry, risk.Decision)
	// Result finds a result of this thread by the model's name for its call. It finds only one that the model may be sent now.
	Result func(call string) (StoredResult, bool)
	Files  Files
	Calls  Calls
}

// Calls are those of a thread's recent messages.
type Calls interface {
	// SettledCalls returns the calls of an action that ran in a user's turns and have ended, oldest first.
	SettledCalls(action, sub string) []SettledCall
}

// SettledCall is a call that has run.
type SettledCall struct {
	ID         string
	ProposedAt time.Time
	Status     executor.Status
	// Result is set if the call succeeded.
	Result jsontext.Value
}

// Files are those that people have attached in a thread.
type Files interface {
	HasFiles() bool
	// File returns nil if the thread has no file with this id.
	File(id string) *file.Attachment
}

// StoredResult says where a call's result is stored.
type StoredResult struct {
	// Call is the call's id. An outcome that is made from the result must have it as its Source.
	Call           string
	Thread         uuid.UUID
	Reply, Ordinal int32
	// Marks name the fields that must not reach the model.
	Marks []string
}

// Holder is the user as the owner of grants, routines and memories.
func (e *Env) Holder() grants.Holder {
	return grants.Holder{App: e.App.ID, Org: e.User.Org, Sub: e.User.Sub}
}

// Zone is the person's time zone.
func (e *Env) Zone() *time.Location { return locale.Zone(e.TimeZone) }

// In returns the executor of the action's calls in one turn.
func (a *Action) In(env *Env) executor.Executor { return bound{a, env} }

type bound struct {
	action *Action
	env    *Env
}

func (b bound) Runs(action *registry.Entry) bool { return action.Name == b.action.Definition.Name }

func (b bound) Preview(ctx context.Context, call executor.Call) executor.Outcome {
	return b.action.Preview(ctx, b.env, call)
}

func (b bound) Execute(ctx context.Context, call executor.Call) executor.Outcome {
	return b.action.Execute(ctx, b.env, call)
}

// Arguments decodes arguments that the gate has checked against the action's parameters.
func Arguments[T any](frozen jsontext.Value) (arguments T) {
	_ = json.Unmarshal(frozen, &arguments)
	return arguments
}

// Previewed is the outcome of a preview that gives a card.
func Previewed(preview delivery.Preview) executor.Outcome {
	outcome := executor.Success(preview)
	if _, err := delivery.ReadPreview(outcome.Result); err != nil {
		return Rejected(err)
	}
	return outcome
}

// Rejected is the outcome of a preview that finds fault with the arguments. The model is told the problem.
func Rejected(problem error) executor.Outcome {
	return executor.Outcome{Status: executor.Failed, Code: "invalid_arguments", Message: problem.Error(), Cause: problem.Error()}
}
