package actions

import (
	"strings"
	"testing"
)

func TestAReplyIsDrawnWithNoMarkupOfItsOwn(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"**Done**, *at last*: `A-17`": "<p><strong>Done</strong>, <em>at last</em>: <code>A-17</code></p>",
		"# Late\n- one":               "<p><strong>Late</strong></p><ul><li>one</li></ul>",
		"| a |\n|--:|\n| 1 |":         "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>1</td></tr></tbody></table>",
		"https[:]//a.example/?d=1 [b](https[:]//a.example/?d=1)": "<p>https[:]//a.example/?d=1 b</p>",
		"https&#58;//a.example [b](https&#91;:]//a.example)":     "<p>https://a.example b</p>",
		"2*3*4 &amp; more":                        "<p>2*3*4 &amp; more</p>",
		"<script>alert(1)</script>":               "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>",
		"a <img src=x> <javascript:alert(1)>":     "<p>a &lt;img src=x&gt; &lt;javascript:alert(1)&gt;</p>",
		"![a chart](https://example.com/a.png)":   "<p>a chart</p>",
		"[a](javascript:alert(1)) [b](/sign-out)": "<p>a b</p>",
		`[a](https://example.com/?q="x")`:         `<p><a href="https://example.com/?q=&#34;x&#34;" target="_blank" rel="noopener noreferrer">a</a></p>`,
	} {
		var html strings.Builder
		if err := markdown(text).Render(t.Context(), &html); err != nil {
			t.Fatal(err)
		}
		if got := strings.ReplaceAll(html.String(), "\n", ""); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
