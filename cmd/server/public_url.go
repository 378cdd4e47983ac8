package main

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

type publicURLFlag struct {
	PublicURL origin `env:"SAYSO_PUBLIC_URL" placeholder:"URL" help:"Where people reach Sayso, behind a proxy. Links use it, and https makes cookies Secure."`
}

// origin is a scheme and a host, or empty.
type origin string

// UnmarshalText is called by kong.
func (o *origin) UnmarshalText(text []byte) error {
	given := strings.ToLower(strings.TrimSuffix(string(text), "/"))
	parsed, err := url.Parse(given)
	isOrigin := err == nil && slices.Contains([]string{"https://" + parsed.Host, "http://" + parsed.Host}, given)
	if given != "" && !isOrigin {
		return errors.New("give a scheme and a host with no path, such as https://sayso.example.com")
	}
	*o = origin(given)
	return nil
}
