package main

import (
	"os"
	"reflect"
	"regexp"
	"testing"
	"time"
)

func TestComposeWaitsForANodeToStop(t *testing.T) {
	t.Parallel()
	duration := func(text string) time.Duration {
		parsed, err := time.ParseDuration(text)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	// An idempotent delivery that begins at the last moment has three attempts of 30 s. Its save and the jobs follow.
	needed := 2 * time.Minute
	for _, name := range []string{"DrainNotice", "DrainTime"} {
		flag, _ := reflect.TypeFor[serverFlags]().FieldByName(name)
		needed += duration(flag.Tag.Get("default"))
	}
	compose, err := os.ReadFile("../../compose.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if allowed := duration(string(regexp.MustCompile(`stop_grace_period: (\w+)`).FindSubmatch(compose)[1])); allowed <= needed {
		t.Errorf("compose.yaml allows %s to stop, and a node may need %s", allowed, needed)
	}
}
