//go:build unix

package main

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestATokenTakesALevelRolesAndSharedThreads(t *testing.T) {
	term := newTerminal(t, "SAYSO_APP=crm", "SAYSO_TOKEN_SECRET="+strings.Repeat("s", 32))
	token := term.run(true, "token --sub ada --level admin --roles lead,sales --shared-threads team")
	claims, err := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	if err != nil {
		t.Fatal(err)
	}
	contains(t, string(claims), `"level":60,"roles":["lead","sales"],"sharedThreads":["team"]`)
	term.run(false, "token --sub ada --level boss", `"boss" is not a level`)
}
