package risk_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/risk"
)

var (
	// tiers run from loosest to strictest; the last two are unrecognised.
	tiers          = []risk.Tier{risk.Low, risk.Medium, risk.High, "", "LOW"}
	permissionSets = [][]string{nil, {"a"}, {"b"}, {"a", "b"}, {"A", "*"}}
	methods        = []risk.Method{risk.Unconfirmed, risk.Typed, risk.Spoken, risk.Tapped, "", "other"}
)

func decide(policy *risk.Policy, held []string) risk.Decision {
	return risk.Decide(risk.Request{Live: risk.View{Policy: policy, Actor: risk.Actor{Permissions: held}}})
}

// everyCase calls check with every combination of settings, required and held permissions.
func everyCase(check func(policy risk.Policy, held []string)) {
	for _, tier := range tiers {
		for flags := range 8 {
			settings := risk.Settings{Enabled: flags&1 != 0, Risk: tier, RequireConfirmation: flags&2 != 0, RequireUIConfirmation: flags&4 != 0}
			for _, required := range permissionSets {
				for _, held := range permissionSets {
					check(risk.Policy{Settings: settings, Permissions: required}, held)
				}
			}
		}
	}
}

// Each rule caps the outcome, so the decision is the strictest cap that applies, in whatever order.
func TestDecideGivesTheStrictestRuleThatApplies(t *testing.T) {
	t.Parallel()
	everyCase(func(policy risk.Policy, held []string) {
		lacking := slices.DeleteFunc(slices.Clone(policy.Permissions), func(p string) bool { return slices.Contains(held, p) })
		rules := map[risk.Reason]struct {
			applies bool
			outcome risk.Outcome
		}{
			risk.Disabled:             {!policy.Enabled, risk.Deny},
			risk.MissingPermission:    {len(lacking) > 0, risk.Deny},
			risk.HighRisk:             {policy.Risk != risk.Low && policy.Risk != risk.Medium, risk.Tap},
			risk.TapRequired:          {policy.RequireUIConfirmation, risk.Tap},
			risk.ConfirmationRequired: {policy.RequireConfirmation, risk.Confirm},
			risk.Permitted:            {true, risk.Run},
		}
		want := risk.Run
		for _, rule := range rules {
			if rule.applies {
				want = min(want, rule.outcome)
			}
		}
		got := decide(&policy, held)
		if rule := rules[got.Reason]; got.Outcome != want || !rule.applies || rule.outcome != want {
			t.Errorf("%+v holding %v: got %+v, want %v for a reason that applies", policy, held, got, want)
		}
		if got.Reason == risk.MissingPermission && (got.Missing != lacking[0] || !strings.Contains(got.Explain(), " "+lacking[0]+".")) {
			t.Errorf("%+v holding %v: got %+v, want it to name %s", policy, held, got, lacking[0])
		}
	})
}

func TestAnAddedPermissionIsNeverStricter(t *testing.T) {
	t.Parallel()
	everyCase(func(policy risk.Policy, held []string) {
		for _, added := range []string{"a", "b", "c"} {
			if decide(&policy, append(slices.Clone(held), added)).Outcome < decide(&policy, held).Outcome {
				t.Errorf("%+v holding %v: adding %s is stricter", policy, held, added)
			}
		}
	})
}

func TestATightenedSettingIsNeverLooser(t *testing.T) {
	t.Parallel()
	tightenings := map[string]func(*risk.Policy){
		"disable":      func(p *risk.Policy) { p.Enabled = false },
		"raise tier":   func(p *risk.Policy) { p.Risk = tiers[min(slices.Index(tiers, p.Risk)+1, 2)] },
		"confirmation": func(p *risk.Policy) { p.RequireConfirmation = true },
		"tap":          func(p *risk.Policy) { p.RequireUIConfirmation = true },
		"permission":   func(p *risk.Policy) { p.Permissions = append(slices.Clone(p.Permissions), "b") },
	}
	everyCase(func(policy risk.Policy, held []string) {
		for name, tighten := range tightenings {
			tighter := policy
			tighten(&tighter)
			if decide(&tighter, held).Outcome > decide(&policy, held).Outcome {
				t.Errorf("%+v holding %v: %s is looser", policy, held, name)
			}
		}
	})
}

func TestNothingButATapPassesHigh(t *testing.T) {
	t.Parallel()
	everyCase(func(policy risk.Policy, held []string) {
		for _, method := range methods {
			high := policy.Risk != risk.Low && policy.Risk != risk.Medium
			if high && method != risk.Tapped && decide(&policy, held).Outcome.Accepts(method) {
				t.Errorf("%+v holding %v: passes with %q", policy, held, method)
			}
		}
	})
}

func TestWhatIsMissingDenies(t *testing.T) {
	t.Parallel()
	for _, decision := range []risk.Decision{{}, decide(nil, []string{"a"}), decide(&risk.Policy{}, nil)} {
		if decision.Outcome != risk.Deny {
			t.Errorf("got %+v, want a denial", decision)
		}
	}
}

func TestOutcomes(t *testing.T) {
	t.Parallel()
	accepted := map[risk.Outcome][]risk.Method{
		risk.Deny:    nil,
		risk.Tap:     {risk.Tapped},
		risk.Confirm: {risk.Typed, risk.Spoken, risk.Tapped},
		risk.Run:     methods,
	}
	policyFor := map[risk.Outcome]*risk.Policy{
		risk.Tap:     {Settings: risk.Settings{Enabled: true, Risk: risk.High}},
		risk.Confirm: {Settings: risk.Settings{Enabled: true, Risk: risk.Low, RequireConfirmation: true}},
		risk.Run:     {Settings: risk.Settings{Enabled: true, Risk: risk.Low}},
	}
	for outcome, want := range accepted {
		got := slices.DeleteFunc(slices.Clone(methods), func(m risk.Method) bool { return !outcome.Accepts(m) })
		if !slices.Equal(got, want) {
			t.Errorf("%v accepts %v, want %v", outcome, got, want)
		}
		var read risk.Outcome
		if text, _ := outcome.MarshalText(); read.UnmarshalText(text) != nil || read != outcome {
			t.Errorf("%v reads back as %v", outcome, read)
		}
		for other := range accepted {
			request := risk.Request{Live: risk.View{Policy: policyFor[outcome]}, Pinned: &risk.View{Policy: policyFor[other]}}
			if got := risk.Decide(request); got.Outcome != min(outcome, other) {
				t.Errorf("the stricter of %v and %v is %v", outcome, other, got.Outcome)
			}
		}
	}
	if new(risk.Outcome).UnmarshalText([]byte("allow")) == nil {
		t.Error("an unknown outcome was read")
	}
}

func TestParseTier(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]risk.Tier{"low": risk.Low, "Medium": risk.Medium, "HIGH": risk.High} {
		if got, recognised := risk.ParseTier(text); got != want || !recognised {
			t.Errorf("%q: got %v, %v", text, got, recognised)
		}
	}
	for _, text := range []string{"", "none", "lo", "low "} {
		if got, recognised := risk.ParseTier(text); got != risk.High || recognised {
			t.Errorf("%q: got %v, %v", text, got, recognised)
		}
	}
}
