package identity

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
)

const (
	minSecretBytes = 32
	minRSABits     = 2048
	supportedKeys  = "RSA of 2048 bits or more, P-256, P-384, P-521 or Ed25519"
)

// keySource finds the keys that may have signed a token. Its errors are refusals.
type keySource interface {
	find(ctx context.Context, head header) ([]key, error)
}

// key is a secret or a public key, bound to its algorithms so that a token cannot choose another.
type key struct {
	id         string
	material   any
	algorithms []jwa.SignatureAlgorithm
}

type keySet []key

func (s keySet) find(_ context.Context, head header) ([]key, error) {
	named := s.named(head.keyID)
	if len(named) == 0 {
		return nil, refuse(CodeUnknownKey, "The token's kid is not in the app's JWKS. Publish a key there before signing with it.")
	}
	expected := named[0].algorithms[0]
	fitting := slices.DeleteFunc(named, func(k key) bool { return !slices.Contains(k.algorithms, head.algorithm) })
	if len(fitting) == 0 {
		return nil, refuse(CodeAlgorithm, "The token's alg does not fit the app's key. Sign it with %s, or change the app's keys.", expected)
	}
	return fitting, nil
}

// named returns a new list of the keys that have this id. An empty id, on the token or on a key, matches every id.
func (s keySet) named(id string) []key {
	return slices.DeleteFunc(slices.Clone(s), func(k key) bool { return id != "" && k.id != "" && k.id != id })
}

func secretKeys(secrets []string) (keySet, error) {
	if len(secrets) == 0 {
		return nil, errors.New("there is no token key: set a token secret, a public key or a JWKS URL")
	}
	var set keySet
	for _, secret := range secrets {
		if err := checkSecret(secret); err != nil {
			return nil, err
		}
		set = append(set, key{material: []byte(secret), algorithms: []jwa.SignatureAlgorithm{jwa.HS256()}})
	}
	return set, nil
}

func checkSecret(secret string) error {
	if len(secret) < minSecretBytes {
		return fmt.Errorf("a token secret must have at least %d bytes: use the one that `sayso app create` printed", minSecretBytes)
	}
	return nil
}

func parsePublicKeys(text string) (keySet, error) {
	parsed, err := jwk.ParseString(strings.TrimSpace(text), jwk.WithPEM(true))
	if err != nil || parsed.Len() == 0 {
		return nil, errors.New("the public key cannot be read: give a PUBLIC KEY or CERTIFICATE in PEM, with real line breaks, for " + supportedKeys)
	}
	var set keySet
	for i := range parsed.Len() {
		entry, _ := parsed.Key(i)
		public, err := publicKey(entry)
		if err != nil {
			return nil, err
		}
		set = append(set, public)
	}
	return set, nil
}

// publicKey accepts a key only if it is public, strong and meant for signatures.
func publicKey(entry jwk.Key) (key, error) {
	if private, _ := jwk.IsPrivateKey(entry); private {
		return key{}, errors.New("the public key is a private key: give its public half, from `openssl pkey -pubout`")
	}
	use, _ := entry.KeyUsage()
	operations, limited := entry.KeyOps()
	hasOtherUse := use != "" && use != "sig"
	mayNotVerify := limited && !slices.Contains(operations, jwk.KeyOpVerify)
	if hasOtherUse || mayNotVerify {
		return key{}, errors.New("the key is not for signatures")
	}
	var public key
	if err := jwk.Export(entry, &public.material); err != nil {
		return key{}, fmt.Errorf("reading the public key: %w", err)
	}
	public.id, _ = entry.KeyID()
	public.algorithms = algorithmsFor(public.material)
	if declared, ok := entry.Algorithm(); ok {
		public.algorithms = slices.DeleteFunc(public.algorithms, func(a jwa.SignatureAlgorithm) bool { return a.String() != declared.String() })
	}
	if len(public.algorithms) == 0 {
		return key{}, errUnsupportedKey
	}
	return public, nil
}

var errUnsupportedKey = errors.New("the key is weak or of an unsupported kind: use " + supportedKeys)

// algorithmsFor lists what a public key can verify, the most usual first.
func algorithmsFor(public any) []jwa.SignatureAlgorithm {
	switch public := public.(type) {
	case *rsa.PublicKey:
		if public.N.BitLen() >= minRSABits {
			return []jwa.SignatureAlgorithm{jwa.RS256(), jwa.RS384(), jwa.RS512(), jwa.PS256(), jwa.PS384(), jwa.PS512()}
		}
	case *ecdsa.PublicKey:
		return map[string][]jwa.SignatureAlgorithm{
			"P-256": {jwa.ES256()}, "P-384": {jwa.ES384()}, "P-521": {jwa.ES512()},
		}[public.Params().Name]
	case ed25519.PublicKey:
		return []jwa.SignatureAlgorithm{jwa.EdDSA()}
	}
	return nil
}
