package actions

import (
	"context"
	"io"
	"net/url"
	"slices"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// replies draws a model's Markdown. It has no parser for HTML or for <autolinks>, so anything in angle brackets stays text.
var replies = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool {
			return p.Value == parser.NewHTMLBlockParser()
		})...),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200), util.Prioritized(parser.NewEmphasisParser(), 500),
		),
	)),
	// The content security policy forbids the style attribute that would align a cell.
	goldmark.WithExtensions(extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(replyRenderer{}, 1))),
)

// markdown draws a reply.
func markdown(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return replies.Convert([]byte(text), w) })
}

// replyRenderer draws the nodes whose usual HTML would not suit text from a model.
type replyRenderer struct{}

func (replyRenderer) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	between := func(kind ast.NodeKind, tags func(node ast.Node, source []byte) (start, end string)) {
		registry.Register(kind, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
			tag, end := tags(node, source)
			if !entering {
				tag = end
			}
			_, err := w.WriteString(tag)
			return ast.WalkContinue, err
		})
	}
	// An image would be fetched unasked, so only its description is shown.
	between(ast.KindImage, func(ast.Node, []byte) (string, string) { return "", "" })
	// A reply's headings are no part of the page's outline.
	between(ast.KindHeading, func(ast.Node, []byte) (string, string) { return "<p><strong>", "</strong></p>" })
	between(ast.KindLink, linkTags)
	between(ast.KindEmphasis, emphasisTags)
}

func linkTags(node ast.Node, _ []byte) (start, end string) {
	target, err := url.Parse(string(node.(*ast.Link).Destination))
	if err != nil || !slices.Contains([]string{"https", "http", "mailto"}, target.Scheme) {
		return "", ""
	}
	return `<a href="` + templ.EscapeString(target.String()) + `" target="_blank" rel="noopener noreferrer">`, "</a>"
}

// emphasisTags keeps the stars of a product such as 2*3*4.
func emphasisTags(node ast.Node, source []byte) (start, end string) {
	before, isText := node.PreviousSibling().(*ast.Text)
	switch followsDigit := isText && before.Segment.Stop > 0 && !before.SoftLineBreak() && util.IsNumeric(source[before.Segment.Stop-1]); {
	case node.(*ast.Emphasis).Level == 2:
		return "<strong>", "</strong>"
	case followsDigit:
		return "*", "*"
	default:
		return "<em>", "</em>"
	}
}
