package apps

import (
	"slices"
	"sync"

	"github.com/sayso-dev/sayso/internal/address"
	"github.com/sayso-dev/sayso/internal/origin"
	"github.com/sayso-dev/sayso/registry"
)

// Mentions reports whether the manifest names an address: in instructions, or in what the model is told about an action.
func (r *Revision) Mentions(a address.Address) bool {
	return slices.ContainsFunc(r.addresses()[a.Kind], a.Same)
}

// lazyAddresses finds a manifest's addresses when they are first needed, which for most apps is never.
func lazyAddresses(manifest *registry.Manifest) func() map[address.Kind][]address.Address {
	return sync.OnceValue(func() map[address.Kind][]address.Address {
		texts := []string{manifest.Instructions}
		for _, assistant := range manifest.Assistants {
			texts = append(texts, assistant.Description, assistant.Instructions, assistant.GuestInstructions)
		}
		for _, action := range manifest.Actions {
			texts = append(append(texts, action.Description), origin.StringsOf(string(action.Parameters))...)
		}
		byKind, seen := map[address.Kind][]address.Address{}, map[address.Address]bool{}
		for _, text := range texts {
			for _, a := range address.Find(text, "") {
				if !seen[a] {
					byKind[a.Kind], seen[a] = append(byKind[a.Kind], a), true
				}
			}
		}
		return byKind
	})
}
