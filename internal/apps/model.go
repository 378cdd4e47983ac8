package apps

import (
	"cmp"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/model"
)

// ErrNoModel is what a run ends with when neither the install nor the app names a model.
var ErrNoModel = fault.New(fault.Unavailable, "model_not_configured", "No model is configured. Set one in the app's settings, "+
	"or start Sayso with OPENAI_API_KEY for OpenAI, or with OPENAI_BASE_URL and SAYSO_MODEL for a compatible server.")

// ModelSettings choose an app's model. What they leave out is the install's.
type ModelSettings struct {
	ModelName string `json:"model,omitempty"`
	ModelURL  string `json:"modelUrl,omitempty" doc:"With a URL of its own, an app gets nothing of the install's model or key."`
	ModelAPI  string `json:"modelApi,omitempty" doc:"responses or chat."`
}

// HasModelKey reports whether the app has a key of its own for its model.
func (a *App) HasModelKey() bool { return a.secrets.ModelKey != "" }

// Model returns the model that answers the app's users.
func (a *App) Model() (model.Model, error) {
	if a.model == nil {
		return nil, cmp.Or(a.modelErr, error(ErrNoModel))
	}
	return a.model, nil
}

// newModel returns nil if nothing names a model.
func (s *Service) newModel(app *App) (model.Model, error) {
	config := s.Model
	if app.ModelURL != "" {
		// The install's key must never travel to a URL set on an app.
		config.Name, config.URL, config.Key, config.API, config.Client = "", app.ModelURL, "", "", s.Client
	}
	config.Name, config.API = cmp.Or(app.ModelName, config.Name), cmp.Or(app.ModelAPI, config.API)
	config.Key = cmp.Or(app.secrets.ModelKey, config.Key)
	if config.Name == "" && config.URL == "" && config.Key == "" {
		return nil, nil
	}
	return model.New(config)
}
