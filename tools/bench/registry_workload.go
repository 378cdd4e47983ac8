package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// A generated registry has an action for each verb on each resource, and a permission for each resource.
var (
	resourceVerbs = strings.Fields("list get create update delete archive export approve")
	resourceAreas = strings.Fields(`sales billing support warehouse payroll marketing legal travel fleet retail clinic campus
		hotel rental lending freight catering energy gaming studio survey mining airline library ferry`)
	resourceNouns = strings.Fields(`order customer invoice product shipment coupon review ticket supplier payout contract budget
		booking asset schedule policy report account device message project license venue claim quote`)
	// commonWords fill descriptions, so that most terms of a request are in many actions. That is a search's worst case.
	commonWords = strings.Fields(`record current user status date amount owner team note change history number name filter page
		result value field time detail active related new open last week month total item code`)
)

func resourceOf(action int) string {
	resource := action / len(resourceVerbs)
	return resourceAreas[resource%len(resourceAreas)] + "_" + resourceNouns[resource/len(resourceAreas)]
}

func generatedName(action int) string {
	return resourceVerbs[action%len(resourceVerbs)] + "_" + resourceOf(action)
}

func someWords(random *rand.Rand, count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = commonWords[random.IntN(len(commonWords))]
	}
	return strings.Join(words, " ")
}

// generatedManifest has up to 5,000 actions of about 700 bytes. Each edition differs in every action.
func generatedManifest(size, edition int) object {
	random := rand.New(rand.NewPCG(uint64(size), uint64(edition))) //nolint:gosec // The same workload on every run.
	actions := make([]object, size)
	for i := range actions {
		properties := object{"status": object{"type": "string", "enum": []string{"open", "closed", fmt.Sprint("stage", i)}}}
		for _, name := range []string{"id", "ownerId", "note", "dueDate"} {
			properties[name] = object{"type": "string", "description": someWords(random, 8)}
		}
		actions[i] = object{
			"name": generatedName(i), "description": someWords(random, 20), "risk": "low", "permissions": []string{resourceOf(i)},
			"parameters": object{"type": "object", "required": []string{"id"}, "properties": properties},
		}
	}
	return object{"actions": actions}
}

// permissionsFor returns the permissions that the given number of actions need, counted from the first.
func permissionsFor(actions int) (permissions []string) {
	for i := 0; i < actions; i += len(resourceVerbs) {
		permissions = append(permissions, resourceOf(i))
	}
	return permissions
}
