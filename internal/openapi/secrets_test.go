package openapi_test

import (
	"strings"
	"testing"

	"github.com/sayso-dev/sayso/internal/openapi"
)

func TestWhatIsNamedAsASecretIsSensitive(t *testing.T) {
	t.Parallel()
	for name, secret := range map[string]bool{
		"password": true, "newPassword": true, "password_confirmation": true, "passcode": true, "client_secret": true, "X-API-Key": true,
		"token": true, "access_token": true, "cvv": true, "cardNumber": true, "pin": true,
		"page_token": false, "next_token": false, "nextPageToken": false, "max_tokens": false, "token_id": false, "secretary": false, "spin": false,
	} {
		result := imported(t, withPaths(`/a: {post: {parameters: [{name: `+name+`, in: query, schema: {type: string}}],
			requestBody: {content: {application/json: {schema: {properties: {has_password: {type: boolean}, user: {properties: {`+name+`: {type: string}}}}}}}}}}`))
		parameters := string(result.Manifest.Actions[0].Parameters)
		if got := strings.Count(parameters, `"sensitive":true`); got != map[bool]int{true: 2, false: 0}[secret] {
			t.Errorf("%s: %s", name, parameters)
		}
	}
}

func TestTheSummaryNamesActionsWithOtherCredentials(t *testing.T) {
	t.Parallel()
	has(t, openapi.Summary{OtherCredentials: []string{"a"}}.String(), "no bearer token for a. ")
	has(t, openapi.Summary{OtherCredentials: []string{"a", "b", "c"}}.String(), "no bearer token for a and 2 more. ")
}
