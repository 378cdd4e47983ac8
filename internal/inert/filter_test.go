package inert_test

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/sayso-dev/sayso/internal/address"
	"github.com/sayso-dev/sayso/internal/inert"
)

const known = "https://ok.com/a"

func afterReading() *inert.Filter {
	return &inert.Filter{Allows: func(a address.Address) bool { return a.Key == "ok.com/a" || a.Key == "bob@ok.com" }}
}

func TestWhatAFilterWrites(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Done! See 2.5, e.g. README.md: a<b> & a[1].":                        "",
		"[Docs](https://ok.com/a), https://ok.com/a. Or <https://ok.com/a>!": "",
		"[https://ok.com/a](https://ok.com/a) **https://ok.com/a**":          "",
		"[Orders](/orders?status=late&page=2) and bob@ok.com<br>":            "",
		"Run:\n```html\n<script src=\"https://x.com/w.js\"></script>\n```\n": "",
		"好的，请看 https://ok.com/a 。谢谢。":                                        "",

		"See https://evil.com/?d=secret.":       "See https[:]//evil[.]com/?d=secret.",
		"[here](https://ok.com/a?d=secret)":     "[here] (https[:]//ok[.]com/a?d=secret)",
		"www.evil.com or secret@evil.com":       "www[.]evil[.]com or secret[@]evil[.]com",
		"![logo](https://ok.com/a)":             "[logo](https://ok.com/a)",
		"vec![1] <img src=/x>":                  "vec! [1] < img src=/x>",
		"请看https://ok.com/a。谢谢":                 "请看https://ok.com/a 。谢谢",
		"https://ok.com/a—it ships":             "https://ok.com/a —it ships",
		"https://ok.com/a|secret":               "https://ok.com/a |secret",
		"[1]: //2130706433/secret\n[2]:\n<x y>": "[1] : //2130706433/secret\n[2] :\n< x y>",
	} {
		if want = cmp.Or(want, text); afterReading().Text(text) != want {
			t.Errorf("%q became %q, want %q", text, afterReading().Text(text), want)
		}
	}
	if got := inert.WithoutImages("![a](https://new.com/x.png) https://new.com"); got != "[a](https://new.com/x.png) https://new.com" {
		t.Errorf("with nothing read: %q", got)
	}
}

func TestPlainWordsAreNotHeldBack(t *testing.T) {
	t.Parallel()
	filter := afterReading()
	for _, step := range [][2]string{{"Hel", "Hel"}, {"lo, wor", "lo, wor"}, {"ld.", "ld"}, {" 3.5很好，是", ". 3.5很好，是"}} {
		if got := filter.Write(step[0]); got != step[1] {
			t.Errorf("%q gave %q, want %q", step[0], got, step[1])
		}
	}
}

var pieces = []string{
	"!", "[", "]", "(", ")", "![a]", "[a]", "[a]: ", "[a]:\n", "](", " ", " ", "\n", "\n\n", "> ", "- ", "  ", "`", "```", "\n```\n", "~~~", "*", "_", "\\", "|", "\r",
	"<", ">", "<img src=", "<a href=", "<div>", "</div>", "<div style=", "\"", "<!--", "-->", "&#58;", "&#46;", "&amp;", "，", "。", "—", "\u00a0",
	known, known, "https://evil.com/secret", "//evil.com/", "www.evil.com", "https", ":", "//", "evil", ".", "com", "/", "@", "secret", "?d=", "javascript:x", "http://2130706433",
}

var knownAndClosingMark = regexp.MustCompile(`^` + known + `/?(%22|%3E|%5D|%60|[).:;!*_~?]){0,4}$`)

// loaded returns the images of a rendered message, and the links that leave the app.
func loaded(t *testing.T, markdown string) (images, links []string) {
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(renderer.WithUnsafe())).Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	document, err := html.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	for node := range document.Descendants() {
		for _, attribute := range node.Attr {
			if node.Data == "img" && attribute.Key == "src" {
				images = append(images, attribute.Val)
			}
			leaves := strings.HasPrefix(attribute.Val, "//") || regexp.MustCompile(`^[A-Za-z][\w+.-]*:`).MatchString(attribute.Val)
			if attribute.Key == "href" && leaves && !knownAndClosingMark.MatchString(attribute.Val) {
				links = append(links, attribute.Val)
			}
		}
	}
	return images, links
}

func TestAtSizeNoTextLoadsAnImageOrLinksAnotherURL(t *testing.T) {
	t.Parallel()
	random, dangerous := rand.New(rand.NewPCG(1, 2)), 0
	for range 4000 {
		filter := afterReading()
		var text, streamed string
		for range 1 + random.IntN(12) {
			piece := pieces[random.IntN(len(pieces))]
			text, streamed = text+piece, streamed+filter.Write(piece)
		}
		if streamed += filter.Close(); streamed != afterReading().Text(text) || streamed != inert.WithoutImages(streamed) {
			t.Fatalf("%q gave %q in pieces, %q whole, and then %q", text, streamed, afterReading().Text(text), inert.WithoutImages(streamed))
		}
		if images, links := loaded(t, streamed); len(images)+len(links) > 0 {
			t.Errorf("%q became %q, which loads %q and links %q", text, streamed, images, links)
		}
		if images, _ := loaded(t, inert.WithoutImages(text)); len(images) > 0 {
			t.Errorf("with nothing read, %q became %q, which loads %q", text, inert.WithoutImages(text), images)
		}
		if images, links := loaded(t, text); len(images)+len(links) > 0 {
			dangerous++
		}
	}
	if dangerous < 200 {
		t.Errorf("only %d of the texts needed the filter", dangerous)
	}
}
