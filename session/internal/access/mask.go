package access

import (
	"github.com/sayso-dev/sayso/internal/mask"
)

// MaskOf finds what is sensitive in a call that is proposed under a name, whether or not an action has that name.
func (v *View) MaskOf(name, arguments string) mask.Mask {
	found := v.ownMask(name, arguments)
	if own := v.Builtins.Named(name); own != nil && own.Quotes != nil {
		action, quoted := own.Quotes([]byte(arguments))
		if entry, _ := v.decideForBuiltin(action); entry != nil {
			action = entry.Name
		}
		found.Values = append(found.Values, v.ownMask(action, string(quoted)).Values...)
	}
	return found
}

func (v *View) ownMask(name, arguments string) mask.Mask {
	switch live, pinned := v.Entries(name); {
	case live != nil && pinned != nil && live.Shape == pinned.Shape:
		return mask.Of(arguments, live)
	case live != nil || pinned != nil:
		return mask.Of(arguments, live, pinned)
	}
	actions := v.App.Live.Actions()
	for _, own := range v.Builtins {
		if own.Definition.Name == name || own.Available(v.Env()) {
			actions = append(actions, v.App.Live.Entry(own.Definition.Name))
		}
	}
	return mask.OfUnknown(name, arguments, actions)
}
