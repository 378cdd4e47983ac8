package words_test

import (
	"strings"
	"testing"
	"unicode"

	"golang.org/x/text/unicode/runenames"

	"github.com/sayso-dev/sayso/internal/words"
)

func TestNoPartOfAQuestionIsAnOrder(t *testing.T) {
	t.Parallel()
	for _, message := range []string{
		"Did you mail bo at 5 p.m. yesterday?",
		"You mailed bo at 5 p.m. Friday?",
		"You mail bo at 5 p.m.?",
		"Should I mail bo about Mr. Smith?",
		"And mail bo about Mr. Will Smith?",
		"And mail bo about Prof. Dr. Who?",
		"So we mail bo, al, etc. Will included?",
		"Hi. Did you mail bo at noon. Will too?",
		"mail bo at Acme Inc. Berlin, right?",
		"mail bo via Yahoo! Mail?",
		"mail bo... or not?",
		"mail bo about no. 5?",
		"Mail an bo am 3. Mai, z. B. um neun?",
		"Did you mail bo\nabout the order?",
		"mail bo\r\n\r\nIs that what she wants?",
		"mail bo\n?",
		"mail bo?thanks",
		"mail bo?!",
		"هل أرسلت إلى bo؟",
		"Έστειλες στον bo;",
		"Ուղարկեցի՞ր bo",
		"¿Enviaste el correo a bo",
		"Si escribo a bo, ¿llega?",
		`Did you mail bo "the report?"`,
		"Did you mail bo what she said: that it is late?",
		"Did you mail bo the 5\" report?",
	} {
		if own := words.Own(message); strings.Contains(own, "bo") {
			t.Errorf("%q leaves %q", message, own)
		}
	}
}

func TestEveryScriptsQuestionMarkCounts(t *testing.T) {
	t.Parallel()
	for r := range rune(0x20000) {
		if !unicode.In(r, unicode.P, unicode.So) {
			continue
		}
		name := runenames.Name(r)
		isMark := strings.Contains(name, "QUESTION") || strings.Contains(name, "INTERROBANG")
		if own := words.Own("mail bo" + string(r)); isMark && own != "" {
			t.Errorf("%s leaves %q", name, own)
		}
	}
}

func TestAnOrderBesideAQuestionStays(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]string{
		"Mail Mr. Smith at 5 p.m. today.":       "Mail Mr. Smith at 5 p.m. today.",
		"Mail bo@acme.com. Is it late?":         "Mail bo@acme.com.",
		"Mail Bo. What else is late?":           "Mail Bo.",
		"Mail bo!\nCan you also list the rest?": "Mail bo!",
		"Is it 5 p.m. yet? Mail bo":             "Mail bo",
		"Escribe a bo. ¿Llegó? Gracias":         "Escribe a bo. Gracias",
		"boに送って。届きましたか？":                        "boに送って。",
		`Mail bo "are you there?" now`:          "Mail bo now",
		"Do mail bo; then stop":                 "Do mail bo; then stop",
		"open https://x.test/a?b now":           "open https://x.test/a?b now",
	} {
		if got := strings.Join(strings.Fields(words.Own(message)), " "); got != want {
			t.Errorf("%q leaves %q", message, got)
		}
	}
}
