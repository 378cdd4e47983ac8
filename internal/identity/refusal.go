package identity

import "fmt"

// Refusal says why a token was not accepted.
type Refusal struct {
	// Code is one of the Code constants.
	Code string
	// Detail names the check that failed and how to mend it. It repeats nothing of the token.
	Detail string
}

func (r *Refusal) Error() string { return r.Detail }

// The codes of a Refusal.
const (
	CodeMissing      = "token_missing"
	CodeTooLarge     = "token_too_large"
	CodeMalformed    = "token_malformed"
	CodeAlgorithm    = "token_algorithm"
	CodeUnknownKey   = "token_unknown_key"
	CodeSignature    = "token_signature"
	CodeClaims       = "token_claims"
	CodeExpired      = "token_expired"
	CodeNotYetValid  = "token_not_yet_valid"
	CodeTooLongLived = "token_too_long_lived"
	CodeIssuer       = "token_issuer"
	CodeAudience     = "token_audience"
	// CodeKeysUnavailable is no fault of the token: the JWKS URL cannot be read.
	CodeKeysUnavailable = "token_keys_unavailable"
)

func refuse(code, format string, args ...any) error {
	return &Refusal{Code: code, Detail: fmt.Sprintf(format, args...)}
}
