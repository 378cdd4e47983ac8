package api

import (
	"context"
	"net/http"

	"github.com/sayso-dev/sayso/internal/apps"
)

func (s *server) routePing() {
	test := operation(http.MethodPost, appPath+"/backend/test", "testBackend", "Send the app's backend a signed ping")
	keyRoute(s, test, func(ctx context.Context, in *inApp) (*body[apps.BackendTest], error) {
		result, err := s.Apps.TestBackend(ctx, in.App)
		return &body[apps.BackendTest]{result}, err
	})
}
