package words

import (
	"strings"
	"testing"
)

func TestHear(t *testing.T) {
	t.Parallel()
	for want, transcripts := range map[Heard][]string{
		Noise: {
			"", " ", "...", "♪ la la ♪", "[BLANK_AUDIO]", "(coughs)", "*cough*", "D-", "Ok-", "Y.", "And then,", "Um...", "Mm-hmm.", "Uh-uh.", "you", "Thank you.", "Thanks for watching!",
			strings.Repeat("Thank you. ", 100), "Subtitles by the Amara.org community", "Ähm", "ご視聴ありがとうございました。", "嗯。", "음...",
		},
		Repeat: {"Say that again.", "Sorry, what?", "Um, could you repeat that, please?", "¿Puedes repetir?", "Wie bitte?", "もう一度お願いします", "请再说一遍"},
		Speech: {"Yes.", "No, thank you.", "What is late?", "Repeat the order.", "Thank you, now refund it.", "42", "Yes (but wait)", strings.Repeat("a", 5000)},
	} {
		for _, transcript := range transcripts {
			if text, got := Hear(transcript); got != want || text != transcript {
				t.Errorf("%.40q: got %.40q, %v; want %v", transcript, text, got, want)
			}
		}
	}
}

func TestFillersNeitherHideAnAnswerNorMakeOne(t *testing.T) {
	t.Parallel()
	for transcript, want := range map[string]Answer{
		"Um, yes.": Yes, "Uh... yes please": Yes, "Oh, no.": No, "Äh, ja.": Yes, "えっと、はい": Yes,
		"Um, yes?": Other, "Yes, huh?": Other, "Yes, um...": Other, "Yes, so": Other, "Well, yes and no.": Other, "Yes, what?": Other,
		"Yes. Bye.": Other, "Yes (not)": Other, "Um, yes but no": Other,
	} {
		if text, _ := Hear(transcript); ReadAnswer(text) != want {
			t.Errorf("%q became %q, want %v", transcript, text, want)
		}
	}
	if ReadAnswer("um yes") != Other {
		t.Error("a typed filler was dropped")
	}
}

func TestAnEchoIsAStretchOfWhatWasSpoken(t *testing.T) {
	t.Parallel()
	const spoken = "I found two late orders. Expedite order A-17, or shall I show them?"
	for transcript, want := range map[string]bool{
		"found two late": true, "I found to light orders": true, "expedite order a17": true, spoken: true,
		"": false, "Stop.": false, "Show the late orders.": false, "No, expedite the other one.": false,
	} {
		if Resembles(transcript, spoken) != want {
			t.Errorf("%q: want %v", transcript, want)
		}
	}
	if !Quotes("expedite order A17", "other", spoken) || Quotes("expedite order A-18", spoken) || Quotes("show them", spoken) {
		t.Error("a quotation is exact, and three words or more")
	}
}
