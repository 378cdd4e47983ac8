// Package docs_test checks the manual.
package docs_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock  = regexp.MustCompile("(?ms)^```.*?^```")
	codeSpan   = regexp.MustCompile("`[^`]*`")
	inlineLink = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// GitHub drops these characters when it makes an anchor from a heading.
	notInAnchor = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
)

func TestEveryLinkResolves(t *testing.T) {
	repository := os.DirFS("..")
	pages := []string{"README.md", "CHANGELOG.md"}
	err := fs.WalkDir(repository, "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		for _, link := range brokenLinks(t, repository, page) {
			t.Errorf("%s links to %s, which does not exist", page, link)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	files := fstest.MapFS{
		"other.md": {Data: []byte("# A call's `id`\n## Twice\n## Twice\n```sh\n# comment\n```\n")},
		"docs/page.md": {Data: []byte("# Here\n" +
			"[a](#here) [b](../other.md#a-calls-id) [c](../other.md#twice-1) [d](https://example.com) `f[T](x)`\n" +
			"[e](#gone) ![f](gone.png) [g](../other.md#comment) [h](other.md)\n")},
	}
	want := []string{"#gone", "gone.png", "../other.md#comment", "other.md"}
	if got := brokenLinks(t, files, "docs/page.md"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// brokenLinks returns the relative links in a page whose file or anchor does not exist.
func brokenLinks(t *testing.T, files fs.FS, page string) (broken []string) {
	prose := codeSpan.ReplaceAllString(withoutCodeBlocks(t, files, page), "")
	for _, match := range inlineLink.FindAllStringSubmatch(prose, -1) {
		link := match[1]
		if strings.Contains(link, "://") {
			continue
		}
		file, anchor, hasAnchor := strings.Cut(link, "#")
		target := page
		if file != "" {
			target = path.Join(path.Dir(page), file)
		}
		if _, err := fs.Stat(files, target); err != nil {
			broken = append(broken, link)
		} else if hasAnchor && !slices.Contains(anchors(t, files, target), anchor) {
			broken = append(broken, link)
		}
	}
	return broken
}

// anchors returns the anchors that GitHub gives a page's headings. It numbers those that repeat.
func anchors(t *testing.T, files fs.FS, page string) (all []string) {
	seen := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(withoutCodeBlocks(t, files, page), -1) {
		anchor := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		if repeats := seen[anchor]; repeats > 0 {
			all = append(all, fmt.Sprintf("%s-%d", anchor, repeats))
		} else {
			all = append(all, anchor)
		}
		seen[anchor]++
	}
	return all
}

func withoutCodeBlocks(t *testing.T, files fs.FS, page string) string {
	t.Helper()
	text, err := fs.ReadFile(files, page)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}
