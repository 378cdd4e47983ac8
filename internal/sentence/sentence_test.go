package sentence

import (
	"maps"
	"slices"
	"testing"
)

func TestEveryLanguageHasEverySentence(t *testing.T) {
	t.Parallel()
	english := sentences()["en"]
	want := slices.Sorted(maps.Keys(english))
	for _, language := range []string{"de", "es", "fr", "it", "ja", "ko", "nl", "pt", "zh"} {
		if got := slices.Sorted(maps.Keys(sentences()[language])); !slices.Equal(got, want) {
			t.Errorf("%s.json has %v, want %v", language, got, want)
		}
		for _, key := range want {
			if key.In(language+"-XX") == english[key] {
				t.Errorf("%s is not translated into %s", key, language)
			}
		}
	}
}
