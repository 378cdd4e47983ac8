// Package redact takes tokens and credentials out of what another system answers. It is pure.
//
// An answer repeats a secret by accident: it echoes a header, or quotes the request in an error. So a secret is looked for as it
// is, and in the encodings that such an echo usually has. A server that sets out to disguise one cannot be stopped here.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"html"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// These stand where a secret was.
const (
	TokenMark      = "[token]"
	CredentialMark = "[credential]"
)

// minPartBytes is the shortest part or encoding of a secret that is looked for. A shorter one would match by chance.
const minPartBytes = 8

// List maps each text that must not be passed on to the mark that replaces it. The nil List redacts nothing.
type List map[string]string

// Token lists a user token. Its signature is listed by itself too, since the rest of a token can be guessed.
func Token(token string) List {
	list := List{}
	if signature := token[strings.LastIndexByte(token, '.')+1:]; signature != "" {
		list[token] = TokenMark
		list.add(signature, TokenMark)
	}
	return list
}

// With returns a list that has these credentials too.
func (l List) With(credentials ...string) List {
	more := l.And(nil)
	for _, credential := range credentials {
		more.add(credential, CredentialMark)
		more.add(secretPart(credential), CredentialMark)
	}
	return more
}

// And returns a list that has what either list has.
func (l List) And(other List) List {
	both := List{}
	maps.Copy(both, l)
	maps.Copy(both, other)
	return both
}

// Text replaces whatever the list has with its mark.
func (l List) Text(text string) string {
	var found []string
	for secret := range l {
		if strings.Contains(text, secret) {
			found = append(found, secret)
		}
	}
	if found == nil {
		return text
	}
	// Where two start at one place, the replacer takes the one that it was given first.
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, secret := range found {
		pairs = append(pairs, secret, l[secret])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func (l List) add(secret, mark string) {
	if secret == "" {
		return
	}
	// One escape is often inside another, as with a URL in a string of JSON.
	for _, form := range escaped(escaped([]string{secret})) {
		l[form] = mark
	}
	for _, form := range escaped(encoded(secret)) {
		if len(form) >= minPartBytes {
			l[form] = mark
		}
	}
}

// secretPart returns the secret half of an HTTP Basic pair, whether that is given as "user:password" or in base64. Some APIs
// take their key as the user, with a password that is empty or a dummy.
func secretPart(credential string) string {
	if decoded, err := base64.StdEncoding.DecodeString(credential); err == nil {
		credential = string(decoded)
	}
	user, password, isPair := strings.Cut(credential, ":")
	switch {
	case isPair && len(password) >= minPartBytes:
		return password
	case isPair && len(user) >= minPartBytes:
		return user
	default:
		return ""
	}
}

// encoded returns a secret in hexadecimal and in base64.
func encoded(secret string) []string {
	inHex := hex.EncodeToString([]byte(secret))
	forms := []string{inHex, strings.ToUpper(inHex)}
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		// Inside a longer text, a secret has one of three encodings, by how many bytes come before it. Only those
		// characters are kept that hold no bits of its neighbours.
		for before := range 3 {
			whole := encoding.EncodeToString(append(make([]byte, before), secret...))
			forms = append(forms, whole[(before*8+5)/6:(before+len(secret))*8/6])
		}
	}
	return forms
}

var percentEscape = regexp.MustCompile(`%[0-9A-F]{2}`)

var escapes = []func(string) string{
	url.QueryEscape,
	url.PathEscape,
	func(text string) string {
		return percentEscape.ReplaceAllStringFunc(url.QueryEscape(text), strings.ToLower)
	},
	html.EscapeString,
	inJSON,
	// PHP writes JSON this way.
	func(text string) string { return strings.ReplaceAll(inJSON(text), "/", `\/`) },
}

// escaped returns the texts, and each way to escape each of them, with no repeats.
func escaped(texts []string) []string {
	forms := slices.Clone(texts)
	for _, text := range texts {
		// A token and its encodings usually hold nothing that any escape would change.
		if url.QueryEscape(text) == text {
			continue
		}
		for _, escape := range escapes {
			forms = append(forms, escape(text))
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func inJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // Broken UTF-8 is replaced, as it is in an answer.
	return string(quoted[1 : len(quoted)-1])
}
