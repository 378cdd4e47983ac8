package apps

import (
	"fmt"
	"slices"

	"github.com/sayso-dev/sayso/internal/outbound"
)

// Warnings names the URLs in the settings that this node is sure to refuse to call.
func (s *Service) Warnings(settings Settings) (warnings []string) {
	for name, url := range map[string]string{
		"modelUrl":      settings.ModelURL,
		"fallbackUrl":   settings.FallbackURL,
		"webhookUrl":    settings.WebhookURL,
		"backendUrl":    settings.BackendURL,
		"apiUrl":        settings.APIURL,
		"speechUrl":     settings.SpeechURL,
		"transcribeUrl": settings.TranscribeURL,
		"jwksUrl":       settings.JWKSURL,
	} {
		if missing, blocked := outbound.MissingRange(s.AllowPrivate, url); blocked {
			warnings = append(warnings, fmt.Sprintf("%s is not a public address, so Sayso will not call it until it is started with --allow-private %s.", name, missing))
		}
	}
	slices.Sort(warnings)
	return warnings
}
