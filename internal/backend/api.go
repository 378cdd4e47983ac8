package backend

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/jsondepth"
)

// newAPIRequest makes the request of a call that has HTTP. Only the path and the query of the
// app's API URL are added to, so no argument can reach its host.
func newAPIRequest(ctx context.Context, target Target, call Call) (*http.Request, *onceBody, error) {
	encoded, err := call.HTTP.Encode(call.Arguments)
	if err != nil {
		return nil, nil, err
	}
	address, err := url.Parse(target.APIURL)
	if err != nil {
		return nil, nil, err
	}
	address.RawPath = strings.TrimRight(address.EscapedPath(), "/") + encoded.Path
	if address.Path, err = url.PathUnescape(address.RawPath); err != nil {
		return nil, nil, err
	}
	address.RawQuery = strings.Trim(address.RawQuery+"&"+encoded.Query, "&")

	// An API may act on the headers alone, so the call counts as sent once it has a connection.
	body := &onceBody{content: bytes.NewReader(encoded.Body)}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { body.release() }})
	request, err := signedRequest(ctx, call.HTTP.Method, address.String(), target, call.ID, encoded.Body, body)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+call.UserToken)
	request.Header.Set("Idempotency-Key", call.ID)
	request.Header.Set("Accept", "application/json, */*;q=0.5")
	if encoded.ContentType != "" {
		request.Header.Set("Content-Type", encoded.ContentType)
	}
	if len(encoded.Body) == 0 {
		sendEmpty(request, call.Idempotent)
	}
	return request, body, nil
}

// sendEmpty sends no content. net/http repeats a request that has no Body when its connection
// fails, so one that must not be repeated keeps an empty Body. That would go out in chunks, which
// some servers refuse; "identity" stops it, and only a key in lower case lets the length through.
func sendEmpty(request *http.Request, repeatable bool) {
	if repeatable {
		request.Body = nil
		return
	}
	request.TransferEncoding = []string{"identity"}
	if request.Method != http.MethodGet && request.Method != http.MethodHead {
		request.Header["content-length"] = []string{"0"}
	}
}

// readAPIResult takes the whole body as the result: JSON as it is, text as a string, none as null.
func readAPIResult(content []byte, token string) (jsontext.Value, error) {
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	if len(bytes.TrimSpace(content)) == 0 {
		return jsontext.Value("null"), nil
	}
	if result, ok := scrubbed(bytes.Clone(jsondepth.Flatten(content)), token); ok {
		return result, nil
	}
	text := strings.ToValidUTF8(string(content), string(utf8.RuneError))
	if !strings.HasPrefix(http.DetectContentType(content), "text/") {
		text = fmt.Sprintf("[%d bytes that are not text]", len(content))
	}
	quoted, err := jsontext.AppendQuote(nil, redact(text, token))
	if err != nil {
		return nil, errors.New("its body cannot be read as text")
	}
	return quoted, nil
}

// readAPIError returns a 4xx's body, alone and within a message, whatever its form, since the part that
// names a wrong field is in another place in every API. Pages of HTML are dropped unseen.
func readAPIError(status int, body io.Reader, token string) (code, message, said string) {
	if status/100 != 4 {
		return "", "", ""
	}
	content, _ := io.ReadAll(body) // What came before a break still helps.
	if compact, ok := scrubbed(bytes.Clone(content), token); ok {
		content = compact
	} else if sniffed := http.DetectContentType(content); !strings.HasPrefix(sniffed, "text/plain") && !strings.HasPrefix(sniffed, "text/xml") {
		content = nil
	}
	message = fmt.Sprintf("The app's API answered %d %s. %s", status, http.StatusText(status), content)
	return fmt.Sprintf("http_%d", status), strings.TrimSpace(plainText(message, token)), strings.TrimSpace(plainText(string(content), token))
}
