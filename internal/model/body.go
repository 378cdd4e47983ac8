package model

import (
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// lenientText sends invalid UTF-8 as U+FFFD: one bad byte in a result must not
// fail every later request of its thread.
var lenientText = jsontext.AllowInvalidUTF8(true)

// requestBody is JSON with a list of tools as its last member. Tools are most of a request, and a request lives
// as long as its stream, so all share the text of each tool.
type requestBody struct {
	// head is the rest of the request, and the start of the list. A separator comes between two tools.
	head, separator, tail string
	tools                 []*Tool
	dialect               dialect
	size                  int
}

// marshalWithTools marshals a request's body and adds its "tools", each between before and after.
func (to target) marshalWithTools(body any, tools []*Tool, before, after string) (*requestBody, error) {
	if len(tools) > MaxTools {
		return nil, errorf(CodeBadRequest, "%d tools were offered, and providers take %d at most: offer fewer actions", len(tools), MaxTools)
	}
	head, err := json.Marshal(body, lenientText)
	if err != nil {
		return nil, errorf(CodeBadRequest, "the history holds provider state that is not JSON: start a new thread")
	}
	if len(tools) == 0 {
		return &requestBody{head: string(head), size: len(head)}, nil
	}
	b := &requestBody{head: string(head[:len(head)-1]) + `,"tools":[` + before, separator: after + "," + before, tail: after + "]}", tools: tools, dialect: to.dialect}
	b.size = len(b.head) + (len(tools)-1)*len(b.separator) + len(b.tail)
	for _, tool := range tools {
		members, err := tool.members(to.dialect)
		if err != nil {
			return nil, err
		}
		b.size += len(members)
	}
	return b, nil
}

// attachTo makes b the request's body. The library cannot do this itself, because it only measures
// and resends a body that is a single slice of bytes.
func (b *requestBody) attachTo(request *http.Request) {
	request.Header.Set("Content-Type", "application/json")
	request.ContentLength, request.Body = int64(b.size), b.reader()
	request.GetBody = func() (io.ReadCloser, error) { return b.reader(), nil }
}

func (b *requestBody) reader() io.ReadCloser {
	return io.NopCloser(&bodyReader{body: b, unread: b.head})
}

type bodyReader struct {
	body *requestBody
	// unread is the rest of a piece. After the head, even pieces are tools, and odd ones what follows each.
	unread    string
	nextPiece int
}

// Read fills p across pieces, since each read becomes a write to the network.
func (r *bodyReader) Read(p []byte) (n int, err error) {
	for tools := r.body.tools; ; r.nextPiece++ {
		copied := copy(p[n:], r.unread)
		n, r.unread = n+copied, r.unread[copied:]
		switch {
		case r.unread != "":
			return n, nil
		case r.nextPiece == 2*len(tools):
			return n, io.EOF
		case r.nextPiece%2 == 0:
			r.unread = tools[r.nextPiece/2].written[r.body.dialect].members
		case r.nextPiece == 2*len(tools)-1:
			r.unread = r.body.tail
		default:
			r.unread = r.body.separator
		}
	}
}
