package apps

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// AllowsOrigin reports whether a page at origin may call the API for this app.
func (s Settings) AllowsOrigin(origin string) bool {
	return slices.ContainsFunc(s.Origins, func(allowed string) bool {
		scheme, domain, wildcard := strings.Cut(allowed, "*")
		matchesWildcard := wildcard && strings.HasPrefix(origin, scheme) && strings.HasSuffix(origin, domain)
		return origin == allowed || matchesWildcard
	})
}

func normalizeOrigins(origins []string) ([]string, error) {
	normal := make([]string, len(origins))
	for i, origin := range origins {
		parsed, err := url.Parse(strings.ToLower(strings.TrimSpace(origin)))
		if err != nil || !isOrigin(parsed) {
			return nil, fmt.Errorf("%q is not an origin; give a scheme and a host with no path, such as https://app.example.com or https://*.example.com", origin)
		}
		normal[i] = parsed.Scheme + "://" + strings.TrimSuffix(parsed.Host, defaultPorts[parsed.Scheme])
	}
	return normal, nil
}

func isOrigin(u *url.URL) bool {
	host := strings.TrimPrefix(u.Hostname(), "*.")
	validHost := host != "" && !strings.Contains(host, "*")
	noPath := u.Path == "" || u.Path == "/"
	return u.Scheme != "" && validHost && noPath && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}
