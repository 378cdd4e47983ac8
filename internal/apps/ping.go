package apps

import (
	"context"

	"github.com/sayso-dev/sayso/internal/backend"
)

// BackendTest is how a signed ping to an app's backend went.
type BackendTest struct {
	Passed       bool   `json:"passed"`
	Code         string `json:"code,omitempty"`
	Message      string `json:"message" doc:"What is right, or what to mend."`
	HTTPStatus   int    `json:"httpStatus,omitzero"`
	Milliseconds int64  `json:"milliseconds"`
}

// TestBackend asks an app's backend whether it would accept calls. No action runs.
func (s *Service) TestBackend(ctx context.Context, id string) (BackendTest, error) {
	app, err := s.Get(ctx, id)
	if err != nil {
		return BackendTest{}, err
	}
	outcome := backend.Ping(ctx, s.Client, app.Backend(s.Now()), id)
	return BackendTest{
		Passed: outcome.Status == backend.Succeeded, Code: outcome.Code, Message: outcome.Message,
		HTTPStatus: outcome.HTTPStatus, Milliseconds: outcome.Took.Milliseconds(),
	}, nil
}
