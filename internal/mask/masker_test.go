package mask

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAValueIsMaskedHoweverItIsWritten(t *testing.T) {
	for _, c := range []struct {
		values     Values
		text, want string
	}{
		{Values{"4111111111111111"}, "card 4111 1111-1111 1111.", "card [masked]."},
		{Values{"Straße é"}, "STRASSE E\u0301!", "[masked]!"},
		{Values{"4821"}, "is ４８２１", "is [masked]"},
		{Values{"a\"b\nc/d"}, `"a\"b\nc/d" a"b\nc/d a%22b%0Ac%2Fd`, `"[masked]" [masked] [masked]`},
		{Values{"abcd", "cdef"}, "xabcdefx", "x[masked]x"},
		{Values{"bcd", "abcdefgh", "efg"}, "abcdefgh", "[masked]"},
		{Values{"mask"}, "a mask [masked]", "a [masked] [masked]"},
		{Values{"42", "7"}, "42 of 1420, 7", "[masked] of 1420, 7"},
		{Values{"hunter22"}, "got hunte… hunte", "got [masked]… hunte"},
		{Values{"", "\xff\xfe"}, "a\xff\xfe", "a[masked]"},
	} {
		if got := c.values.Masker().Text(c.text); got != c.want {
			t.Errorf("%q in %q: got %q", c.values, c.text, got)
		}
	}
}

func TestADocumentStaysValid(t *testing.T) {
	m := Values{"4821", "status"}.Masker()
	for document, want := range map[string]string{
		`{"4821":1e400,"48 21":[14821,"\u0034821"],"[masked] 2":null}`: `{"[masked]":1e400,"[masked] 2":["1[masked]","[masked]"],"[masked] 2 2":null}`,
		`{ "b": 1.0, "a": true }`:                                      `{ "b": 1.0, "a": true }`,
		`{"a":"482`:                                                    `"{\"a\":\"[masked]"`,
	} {
		if got := m.JSON([]byte(document)); string(got) != want || !got.IsValid() {
			t.Errorf("%s: got %s", document, got)
		}
	}
	if got := m.Record([]byte(`{"status":"4821","id":"4821"}`), "id"); string(got) != `{"id":"4821","status":"[masked]"}` {
		t.Errorf("got %s", got)
	}
}

func TestTheMatcherAgreesWithPlainSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(length int) (text string) {
		for range length {
			text += string("xyz"[random.IntN(3)])
		}
		return text
	}
	for range 2000 {
		values, text := Values{word(3), word(4), word(5), word(3 + random.IntN(5))}.distinct(), word(30)
		m := values.Masker()
		found, masked := m.Found(text), m.Text(text)
		for _, value := range values {
			if slices.Contains(found, value) != strings.Contains(text, value) || strings.Contains(masked, value) || m.Text(masked) != masked {
				t.Fatalf("%q in %q: found %q, and left %q", values, text, found, masked)
			}
		}
	}
}

// Work that is done for each value in each string allocates for each pair, so the count shows it without a clock.
func TestWorkGrowsWithTheValuesPlusTheText(t *testing.T) {
	allocations := func(count int) float64 {
		values := make(Values, count)
		for i := range values {
			values[i] = fmt.Sprintf("Secret-%06d", i)
		}
		document := []byte(`["` + strings.Join(values, `","`) + `"]`)
		return testing.AllocsPerRun(1, func() {
			if masked := values.Masker().JSON(document); strings.Contains(string(masked), "Secret") {
				t.Errorf("got %.100s", masked)
			}
		})
	}
	if few, many := allocations(100), allocations(1000); many > 15*few {
		t.Errorf("100 values take %.0f allocations, and 1,000 take %.0f", few, many)
	}
}
