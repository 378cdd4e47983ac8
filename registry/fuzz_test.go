package registry_test

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/sayso-dev/sayso/registry"
)

// FuzzFreeze holds that freezing keeps a value exactly, is idempotent, and gives the same bytes for another spelling.
func FuzzFreeze(f *testing.F) {
	for _, seed := range []string{
		`{"b": {"y": null, "x": [true, false]}, "a": "\u0041<\ud83d\ude00\n"}`, `{"n": [0.1, 4.21e1, 1E+2, -0.0, -12E-4, 9007199254740993, 1e399]}`,
		`{"\uff5e": 1, "\ud83d\ude00": 2, "": {}}`, `{"a": 1, "\u0061": 2}`, `{"n": 1e999999999}`, `{"a": "\ud800"}`, `[]`,
	} {
		f.Add([]byte(seed))
	}
	action := registry.NewRevision(&registry.Manifest{Actions: []registry.Action{{Name: "a", Parameters: []byte(`{"additionalProperties":true}`)}}}, nil).Action("a")
	if _, err := action.Freeze([]byte(`{"any":1}`)); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, arguments []byte) {
		frozen, err := action.Freeze(arguments)
		if err != nil || len(frozen) > 1<<13 {
			return
		}
		respelled := respell(decode(t, arguments))
		if kept := respell(decode(t, frozen)); kept != respelled {
			t.Fatalf("%s was frozen as %s", arguments, frozen)
		}
		for _, same := range [][]byte{frozen, []byte(respelled)} {
			if again, err := action.Freeze(same); err != nil || !bytes.Equal(again, frozen) {
				t.Fatalf("%s gives %s, and %s gives %s (%v)", arguments, frozen, same, again, err)
			}
		}
	})
}

// decode uses another parser than Freeze does.
func decode(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := stdjson.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil || !stdjson.Valid(text) {
		t.Fatalf("%q was taken, and is not JSON: %v", text, err)
	}
	return value
}

// respell writes equal values alike, and unlike Freeze: keys backwards, every character escaped, every number with an exponent.
func respell(value any) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(value))) {
			parts = append(parts, respell(key)+" : "+respell(value[key]))
		}
		return "{ " + strings.Join(parts, " , ") + " }"
	case []any:
		for _, item := range value {
			parts = append(parts, respell(item))
		}
		return "[ " + strings.Join(parts, " , ") + " ]"
	case string:
		for _, unit := range utf16.Encode([]rune(value)) {
			parts = append(parts, fmt.Sprintf(`\u%04X`, unit))
		}
		return `"` + strings.Join(parts, "") + `"`
	case stdjson.Number:
		if mantissa, _, _ := strings.Cut(strings.ToLower(string(value)), "e"); strings.Trim(mantissa, "-0.") == "" {
			return "-0.0"
		}
		number, _ := new(big.Rat).SetString(string(value))
		digits, _ := number.Mul(number, big.NewRat(10, 1)).FloatPrec()
		return number.FloatString(digits+1) + "E-1"
	case nil:
		return "null"
	default:
		return fmt.Sprint(value)
	}
}
