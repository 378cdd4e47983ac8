package delegate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/builtin"
	"github.com/sayso-dev/sayso/internal/grants"
	"github.com/sayso-dev/sayso/internal/sentence"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// checkTerms refuses terms that no call of the action could meet.
func checkTerms(action *registry.Entry, scope risk.Scope, total *grants.Total) error {
	names := action.ArgumentNames()
	for name, constraint := range scope {
		if !slices.Contains(names, name) {
			return fmt.Errorf("scope names %q, which is not among the action's arguments %q", name, names)
		} else if err := constraint.Check(); err != nil {
			return fmt.Errorf("the scope of %s: %w", name, err)
		} else if !action.MayHold(name, constraint.Kinds()...) {
			return fmt.Errorf("the scope of %s is for another type than the argument's: give values of its own type, a minimum or maximum only for a number, and a pattern only for text", name)
		}
	}
	if total == nil {
		return nil
	}
	if !slices.Contains(names, total.Argument) || !action.MayHold(total.Argument, '0') {
		return fmt.Errorf("total names %q, which is not among the action's numeric arguments", total.Argument)
	}
	return nil
}

// plainTerms says what a delegation allows, what it leaves free, and until when.
func plainTerms(env *builtin.Env, g grants.Grant, action *registry.Entry) (lines []grants.Line) {
	add := func(name, value string) {
		lines = append(lines, grants.Line{Name: registry.Visible(name), Value: registry.Visible(value)})
	}
	for _, name := range slices.Sorted(maps.Keys(g.Scope)) {
		add(name, plainConstraint(g.Scope[name], env.Locale))
	}
	free := slices.DeleteFunc(action.ArgumentNames(), func(name string) bool { _, scoped := g.Scope[name]; return scoped })
	if action.TakesExtraArguments() {
		free = append(free, "…")
	}
	if len(free) > 0 {
		add(sentence.LeftFree.In(env.Locale), sentence.LeftFreeValue.With(env.Locale, strings.Join(free, ", ")))
	}
	add(sentence.HowOften.In(env.Locale), sentence.HowOftenValue.With(env.Locale, strconv.Itoa(int(g.PerDay)), strconv.Itoa(int(g.Limit))))
	if g.Total != nil {
		add(g.Total.Argument, sentence.TotalValue.With(env.Locale, string(g.Total.Max)))
	}
	add(sentence.Until.In(env.Locale), g.ExpiresAt.In(env.Zone()).Format(time.DateOnly))
	return lines
}

func plainConstraint(c risk.Constraint, locale string) string {
	var parts []string
	add := func(applies bool, s sentence.Key, value string) {
		if applies {
			parts = append(parts, s.With(locale, value))
		}
	}
	choices := make([]string, len(c.Enum))
	for i, choice := range c.Enum {
		choices[i] = string(choice)
	}
	add(c.Const != nil, sentence.Only, string(c.Const))
	add(c.Enum != nil, sentence.Only, strings.Join(choices, ", "))
	add(c.Pattern != "", sentence.Matching, c.Pattern)
	add(c.Minimum != nil, sentence.AtLeast, string(c.Minimum))
	add(c.Maximum != nil, sentence.AtMost, string(c.Maximum))
	add(c.MaxLength != nil, sentence.AtMostCharacters, strconv.Itoa(*cmp.Or(c.MaxLength, new(0))))
	return strings.Join(parts, "; ")
}
