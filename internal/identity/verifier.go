// Package identity verifies and mints user tokens: the JWTs in which an app says who a user is
// and what they may do.
package identity

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jws"
)

const maxTokenBytes = 32 << 10

// Keys say which tokens an app accepts. With a PublicKeyPEM or a JWKSURL, Issuer and Audience
// are required and Secrets are ignored, so that HS256 is refused.
type Keys struct {
	// Secrets verify HS256 tokens. There are several while one is being rotated.
	Secrets []string
	// PublicKeyPEM holds one or more public keys or certificates.
	PublicKeyPEM string
	JWKSURL      string
	Issuer       string
	Audience     string
	Mapping
}

// Verifier checks the tokens of one app. It is safe for concurrent use, and worth keeping:
// it caches the keys of a JWKS URL.
type Verifier struct {
	keys  keySource
	rules claimRules
}

// NewVerifier checks the keys without touching the network. The client fetches the JWKS URL,
// and may be nil when there is none.
func NewVerifier(app string, keys Keys, client *http.Client) (*Verifier, error) {
	layout, err := keys.layout()
	if err == nil && layout.checkKeys != nil {
		err = layout.checkKeys(keys)
	}
	if err != nil {
		return nil, err
	}
	asymmetric := keys.PublicKeyPEM != "" || keys.JWKSURL != ""
	hasProviderAudience := asymmetric && keys.Audience != ""
	rules := claimRules{layout: layout, issuer: keys.Issuer, audienceRequired: hasProviderAudience || keys.AudienceClaim != ""}
	if keys.Audience != "" {
		rules.accepted = append(rules.accepted, keys.Audience)
	}
	if !asymmetric || keys.Audience == "" {
		rules.accepted = append(rules.accepted, app)
	}

	verifier := &Verifier{rules: rules}
	lacksAudience := keys.Audience == "" && !layout.audienceOptional
	lacksIssuerOrAudience := keys.Issuer == "" || lacksAudience
	switch {
	case keys.PublicKeyPEM != "" && keys.JWKSURL != "":
		err = errors.New("both a public key and a JWKS URL are set: keep one")
	case keys.Preset != "" && !asymmetric:
		err = errors.New("a preset needs the identity provider's keys: set its JWKS URL")
	case asymmetric && lacksIssuerOrAudience:
		err = fmt.Errorf("a public key or JWKS URL needs an issuer and an audience: set them to the iss and %s of your tokens", layout.audiences[0][1:])
	case keys.PublicKeyPEM != "":
		verifier.keys, err = parsePublicKeys(keys.PublicKeyPEM)
	case keys.JWKSURL != "":
		verifier.keys, err = newRemoteKeys(keys.JWKSURL, client)
	default:
		verifier.keys, err = secretKeys(keys.Secrets)
	}
	if err != nil {
		return nil, err
	}
	return verifier, nil
}

// Verify returns the user that a token names as of now. Its error is always a *Refusal.
func (v *Verifier) Verify(ctx context.Context, token string, now time.Time) (*User, error) {
	head, err := parseHeader(token)
	if err != nil {
		return nil, err
	}
	candidates, err := v.keys.find(ctx, head)
	if err != nil {
		return nil, err
	}
	for _, candidate := range candidates {
		if payload, err := jws.VerifyCompactFast(candidate.material, []byte(token), head.algorithm); err == nil {
			return v.rules.check(payload, now)
		}
	}
	return nil, refuse(CodeSignature, "The token's signature does not match. Sign it with this app's token secret, "+
		"as UTF-8 bytes and not decoded, or with the private half of its configured key.")
}

// header is what a token says of its own signature. It only selects among the app's keys:
// jwk, jku, x5c and x5u are never read.
type header struct {
	algorithm jwa.SignatureAlgorithm
	keyID     string
}

func parseHeader(token string) (header, error) {
	if token == "" {
		return header{}, refuse(CodeMissing, "There is no user token. Send one as Authorization: Bearer <token>.")
	}
	if err := checkSize(len(token)); err != nil {
		return header{}, err
	}
	var fields struct {
		Alg  string         `json:"alg"`
		Kid  string         `json:"kid"`
		Crit jsontext.Value `json:"crit"`
	}
	encoded, _, _ := strings.Cut(token, ".")
	decoded, err := base64.RawURLEncoding.DecodeString(encoded)
	if strings.Count(token, ".") != 2 || err != nil || json.Unmarshal(decoded, &fields) != nil {
		return header{}, refuse(CodeMalformed, "The token is not a signed JWT. Send its three dot-separated parts, with nothing around them.")
	}
	if fields.Crit != nil {
		return header{}, refuse(CodeMalformed, "The token's header has crit, and no extension is supported. Remove it.")
	}
	// An unknown name gives the zero algorithm, which no key accepts.
	algorithm, _ := jwa.LookupSignatureAlgorithm(fields.Alg)
	return header{algorithm: algorithm, keyID: fields.Kid}, nil
}

func checkSize(tokenBytes int) error {
	if tokenBytes > maxTokenBytes {
		return refuse(CodeTooLarge, "The token is over %d KiB. Shorten its context or permissions.", maxTokenBytes>>10)
	}
	return nil
}
