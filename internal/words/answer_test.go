package words

import (
	"io/fs"
	"strings"
	"testing"
)

func TestReadAnswer(t *testing.T) {
	t.Parallel()
	cases := map[Answer][]string{
		Yes: {
			"yes", "Yes, please.", "  YES!! ", "ok, go ahead\r\n", "ｙｅｓ！", "yes 👍🏽", "That’s right",
			"¡Sí, por favor!", "si", "SI\u0301", "Oui, s'il vous plait", "D’accord", "Ja, bitte.", "bestatigt",
			"Sim, obrigada", "Sì, grazie", "Ja graag", "はい、お願いします。", "はいお願いします", "ＯＫです",
			"네, 진행해 주세요", "네 진행해주세요", "好的，谢谢！", "好的谢谢", "沒問題",
		},
		No: {
			"no", "No, thanks.", "Please don't", "don’t do it", "no no", "No, gracias", "claro que no", "Non merci",
			"Nein, danke", "bitte nicht", "Não", "nao", "nee", "いいえ", "ううん", "ｷｬﾝｾﾙ", "아니요", "취소해 주세요",
			"不", "不好", "不可以", "不用了，謝謝",
		},
		Other: {
			"", " ", "!", "please", "thanks", "merci", "danke", "yes but make it 20", "yes 20", "yes?", "yes？", "¿sí",
			"no?", "yes no", "no, yes", "not ok", "yes, not", "yesterday", "yesyes", "eyes", `"yes"`, "yes...", "yes…",
			"no problem", "don't cancel", "yeah right", "ja ja", "jaja", "pois não", "si no", "okay no",
			"yes 👎", "yes ❌", "yes 🙄", "yes /s", "~~yes~~", "y̶e̶s̶", "y\u200bes", "\u202eyes", "уes", "yes\x00", "yes\xff", "👍",
			"いいです", "結構です", "大丈夫です", "はい？", "はいらない", "네?", "안 좋아요", "좋아요 하지 마", "好吗", "好不好", "是不是",
			"对不起", "不对", "不，行", "不要取消", "不确定", strings.Repeat("yes ", 1000),
		},
	}
	for want, messages := range cases {
		for _, message := range messages {
			if got := ReadAnswer(message); got != want {
				t.Errorf("%q: got %v, want %v", message, got, want)
			}
		}
	}
}

func TestEachOfSeveralMessagesMustAgree(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		messages []string
		want     Answer
	}{
		{nil, Other},
		{[]string{"yes", "ok"}, Yes},
		{[]string{"no", "nein"}, No},
		{[]string{"yes", "no"}, Other},
		{[]string{"no", "yes"}, Other},
		{[]string{"make it 20", "yes"}, Other},
		{[]string{"yes", "please"}, Other},
	} {
		if got := ReadAnswer(c.messages...); got != c.want {
			t.Errorf("%q: got %v, want %v", c.messages, got, c.want)
		}
	}
}

func TestAWordThatIsYesAndNoIsNeither(t *testing.T) {
	t.Parallel()
	greek, czech := parseLanguage("yes: né, nai"), parseLanguage("no: ne")
	for _, both := range [][]language{{greek, czech}, {czech, greek}} {
		if got := readIn(both, clauses("ne")); got != Other {
			t.Errorf("ne: got %v, want other", got)
		}
		if got := readIn(both, clauses("nai")); got != Yes {
			t.Errorf("nai: got %v, want yes", got)
		}
	}
}

// This catches a misspelt class, and a phrase that another phrase or language contradicts.
func TestEveryPhraseMeansWhatItsFileSays(t *testing.T) {
	t.Parallel()
	meaning := map[class]Answer{yes: Yes, no: No, polite: Other, unclear: Other, filler: Other, invented: Other, again: Other}
	names, _ := fs.Glob(languageFiles, "languages/*.txt")
	if len(names) != 10 {
		t.Fatalf("got %v, want ten languages", names)
	}
	for _, name := range names {
		text, _ := languageFiles.ReadFile(name)
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			label, list, _ := strings.Cut(line, ":")
			want, known := meaning[class(label)]
			if !known {
				t.Errorf("%s: %q is no class", name, label)
			}
			for phrase := range strings.SplitSeq(list, ",") {
				if got := ReadAnswer(phrase); got != want {
					t.Errorf("%s: %q is %v, want %v", name, phrase, got, want)
				}
				if got := ReadAnswer(phrase + "?"); got != Other {
					t.Errorf("%s: %q as a question is %v", name, phrase, got)
				}
			}
		}
	}
}
