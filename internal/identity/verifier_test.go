package identity_test

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sayso-dev/sayso/internal/identity"
)

func TestVerifyWithSecret(t *testing.T) {
	t.Parallel()
	verifier := must(identity.NewVerifier("shop", identity.Keys{Secrets: []string{"new-" + secret, secret}, Audience: "api"}, nil))
	const good = `{"sub":"ada","exp":1800000600}`
	with := func(claims string) string { return hs256(`{"sub":"ada","exp":1800000600,` + claims + `}`) }
	withSub := func(sub string) string { return hs256(`{"exp":1800000600,"sub":` + sub + `}`) }
	withExp := func(exp string) string { return hs256(`{"sub":"ada","exp":` + exp + `}`) }
	parts := strings.Split(hs256(good), ".")

	for name, test := range map[string]struct{ token, code string }{
		"older secret":        {hs256(good), ""},
		"newer secret":        {sign([]byte("new-"+secret), `{"alg":"HS256","kid":"any","typ":"JWT"}`, good), ""},
		"another secret":      {sign([]byte(secret+"x"), `{"alg":"HS256"}`, good), identity.CodeSignature},
		"changed claims":      {parts[0] + "." + encode(`{"sub":"eve","exp":1800000600}`) + "." + parts[2], identity.CodeSignature},
		"no signature":        {parts[0] + "." + parts[1] + ".", identity.CodeSignature},
		"alg none":            {encode(`{"alg":"none"}`) + "." + parts[1] + ".", identity.CodeAlgorithm},
		"invented alg":        {encode(`{"alg":"ECHO"}`) + "." + parts[1] + "." + parts[2], identity.CodeAlgorithm},
		"HS512":               {sign([]byte(secret+secret), `{"alg":"HS512"}`, good), identity.CodeAlgorithm},
		"alg twice":           {encode(`{"alg":"none","alg":"HS256"}`) + "." + parts[1] + "." + parts[2], identity.CodeMalformed},
		"unknown crit":        {sign([]byte(secret), `{"alg":"HS256","crit":["ECHO"],"ECHO":1}`, good), identity.CodeMalformed},
		"empty":               {"", identity.CodeMissing},
		"not a JWT":           {"ECHO", identity.CodeMalformed},
		"with Bearer":         {"Bearer " + hs256(good), identity.CodeMalformed},
		"too large":           {with(`"name":"` + strings.Repeat("a", 32<<10) + `"`), identity.CodeTooLarge},
		"claims not object":   {hs256(`["ECHO"]`), identity.CodeClaims},
		"no exp":              {hs256(`{"sub":"ada"}`), identity.CodeClaims},
		"exp as text":         {withExp(`"ECHO"`), identity.CodeClaims},
		"exp with a fraction": {withExp("1800000600.25"), ""},
		"exp within skew":     {withExp("1799999971"), ""},
		"exp past skew":       {withExp("1799999970"), identity.CodeExpired},
		"exp in 25 hours":     {withExp("1800090000"), ""},
		"exp in 26 hours":     {withExp("1800093600"), identity.CodeTooLongLived},
		"exp in milliseconds": {withExp("1800000600000"), identity.CodeTooLongLived},
		"exp past int64":      {withExp("1e300"), identity.CodeTooLongLived},
		"iat ahead":           {with(`"iat":1800000003`), ""},
		"nbf within skew":     {with(`"nbf":1800000030`), ""},
		"nbf past skew":       {with(`"nbf":1800000031`), identity.CodeNotYetValid},
		"no sub":              {hs256(`{"SUB":"ada","exp":1800000600}`), identity.CodeClaims},
		"null sub":            {withSub("null"), identity.CodeClaims},
		"empty sub":           {withSub(`""`), identity.CodeClaims},
		"fractional sub":      {withSub("1.5"), identity.CodeClaims},
		"sub twice":           {with(`"sub":"ECHO"`), identity.CodeClaims},
		"NUL in sub":          {withSub(`"ECHO\u0000"`), identity.CodeClaims},
		"lone surrogate":      {withSub(`"ECHO\ud800"`), identity.CodeClaims},
		"longest sub":         {withSub(`"` + strings.Repeat("a", 255) + `"`), ""},
		"long sub":            {withSub(`"` + strings.Repeat("a", 256) + `"`), identity.CodeClaims},
		"line break in org":   {with(`"org":"ECHO\n"`), identity.CodeClaims},
		"org as object":       {with(`"org":{"id":"ECHO"}`), identity.CodeClaims},
		"aud is the app":      {with(`"aud":"shop"`), ""},
		"aud is configured":   {with(`"aud":["other","api"]`), ""},
		"aud is another":      {with(`"aud":"ECHO shop"`), identity.CodeAudience},
		"aud is empty":        {with(`"aud":[]`), identity.CodeAudience},
		"odd permissions":     {with(`"permissions":["a",1]`), identity.CodeClaims},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, verifier, test.token, test.code)
		})
	}
}

func TestVerifyReadsTheUser(t *testing.T) {
	t.Parallel()
	verifier := must(identity.NewVerifier("shop", identity.Keys{Secrets: []string{secret}}, nil))
	for claims, want := range map[string]identity.User{
		`"sub":9007199254740993,"org":7`:                                {Sub: "9007199254740993", Org: "7"},
		`"sub":"a","permissions":" x  y.z "`:                            {Sub: "a", Permissions: []string{"x", "y.z"}},
		`"sub":"a","permissions":["x y"]`:                               {Sub: "a", Permissions: []string{"x y"}},
		`"sub":"a","scope":"x","Permissions":["x"]`:                     {Sub: "a"},
		`"sub":"a","org":null,"name":null,"context":null,"aud":null`:    {Sub: "a"},
		`"sub":"a","name":"Ada\u0000L","context":{"plan":"enterprise"}`: {Sub: "a", Name: "Ada L", Context: []byte(`{"plan":"enterprise"}`)},
	} {
		want.ExpiresAt = now.Add(10 * time.Minute)
		got, err := verifier.Verify(t.Context(), hs256(`{"exp":1800000600,`+claims+`}`), now)
		if diff := cmp.Diff(&want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", claims, err, diff)
		}
	}
}

func TestVerifyWithPublicKeys(t *testing.T) {
	t.Parallel()
	template := &x509.Certificate{NotAfter: now}
	certificate := pem.EncodeToMemory(&pem.Block{
		Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, ecKey.Public(), ecKey)),
	})
	saved := "\n" + strings.ReplaceAll(publicPEM(rsaKey), "\n", "\r\n") + string(certificate) + "\n" + publicPEM(edKey) + "\n"
	verifier := must(identity.NewVerifier("shop", pemKeys(saved), nil))
	es256 := func(old, replacement string) string {
		return sign(ecKey, `{"alg":"ES256"}`, strings.Replace(issued, old, replacement, 1))
	}
	for name, test := range map[string]struct{ token, code string }{
		"RS256":                  {sign(rsaKey, `{"alg":"RS256","kid":"any"}`, issued), ""},
		"PS512":                  {sign(rsaKey, `{"alg":"PS512"}`, issued), ""},
		"ES256":                  {sign(ecKey, `{"alg":"ES256"}`, issued), ""},
		"EdDSA":                  {sign(edKey, `{"alg":"EdDSA"}`, issued), ""},
		"the app's secret":       {hs256(issued), identity.CodeAlgorithm},
		"the PEM as a secret":    {sign([]byte(saved), `{"alg":"HS256"}`, issued), identity.CodeAlgorithm},
		"a key in the header":    {sign(otherKey, `{"alg":"ES256","jwk":`+publicJWK(otherKey, "")+`}`, issued), identity.CodeSignature},
		"issuer without a slash": {es256(".com/", ".com"), identity.CodeIssuer},
		"no audience":            {es256(`"aud"`, `"azp"`), identity.CodeAudience},
		"the app as audience":    {es256(`"api"`, `"shop"`), identity.CodeAudience},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			expect(t, verifier, test.token, test.code)
		})
	}
}

func TestNewVerifierNamesTheFix(t *testing.T) {
	t.Parallel()
	for fix, keys := range map[string]identity.Keys{
		"set a token secret":   {},
		"at least 32 bytes":    {Secrets: []string{secret, "abc"}},
		"issuer and an aud":    {PublicKeyPEM: publicPEM(ecKey), Issuer: issuer},
		"keep one":             {PublicKeyPEM: publicPEM(ecKey), JWKSURL: issuer, Issuer: issuer, Audience: "api"},
		"real line breaks":     pemKeys(strings.ReplaceAll(publicPEM(ecKey), "\n", `\n`)),
		"give its public half": pemKeys(privatePEM(ecKey)),
		"2048 bits":            pemKeys(publicPEM(weakKey)),
		"http or https":        {JWKSURL: "id.example.com/jwks", Issuer: issuer, Audience: "api"},
	} {
		if _, err := identity.NewVerifier("shop", keys, nil); err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("got %v, want an error with %q", err, fix)
		}
	}
}

func TestMintedTokensVerify(t *testing.T) {
	t.Parallel()
	user := identity.User{Sub: "ada", Org: "acme", Name: "Ada", Permissions: []string{"a", "b"}, Context: []byte(`{"n":1}`)}
	want := user
	want.ExpiresAt = now.Add(identity.DefaultLifetime)
	check := func(keys identity.Keys, token string) {
		t.Helper()
		got, err := must(identity.NewVerifier("shop", keys, nil)).Verify(t.Context(), token, now)
		if diff := cmp.Diff(&want, got); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
	}
	keys, token := identity.Keys{Secrets: []string{secret}}, must(identity.Mint(secret, "shop", user, now))
	check(keys, token)
	expect(t, must(identity.NewVerifier("bank", keys, nil)), token, identity.CodeAudience)
	for _, key := range []crypto.Signer{rsaKey, ecKey, edKey} {
		check(pemKeys(publicPEM(key)), must(must(identity.NewKeyMinter(privatePEM(key), issuer, "api")).Mint(user, now)))
	}
}

func TestMintRefuses(t *testing.T) {
	t.Parallel()
	errorOf := func(_ any, err error) error { return err }
	for fix, err := range map[string]error{
		"32 bytes":     errorOf(identity.Mint("abc", "shop", identity.User{Sub: "ada"}, now)),
		"no sub":       errorOf(identity.Mint(secret, "shop", identity.User{}, now)),
		"must be JSON": errorOf(identity.Mint(secret, "shop", identity.User{Sub: "ada", Context: []byte("{")}, now)),
		"32 KiB":       errorOf(identity.Mint(secret, "shop", identity.User{Sub: "ada", Name: strings.Repeat("a", 32<<10)}, now)),
		"PRIVATE KEY":  errorOf(identity.NewKeyMinter(publicPEM(ecKey), issuer, "api")),
		"2048 bits":    errorOf(identity.NewKeyMinter(privatePEM(weakKey), issuer, "api")),
	} {
		if err == nil || !strings.Contains(err.Error(), fix) {
			t.Errorf("got %v, want an error with %q", err, fix)
		}
	}
}
