// Package outbound makes the HTTP client for URLs that are set on an app. Those come from
// customers, so the client keeps them away from the network that Sayso runs in.
package outbound

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

// ErrBlocked is in the error of a request to an address that is neither public nor allowed.
var ErrBlocked = errors.New("the address is not public: to permit it, start Sayso with its range in --allow-private")

// NewClient returns a client that connects only to public addresses and those in allowPrivate.
// It follows no redirect and uses no proxy. Callers bound each request with its context.
func NewClient(allowPrivate []netip.Prefix) *http.Client {
	dialer := &net.Dialer{Timeout: 10 * time.Second, Control: newGuard(allowPrivate)}
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext:         dialer.DialContext,
			ForceAttemptHTTP2:   true,
			TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConns:        1024,
			MaxIdleConnsPerHost: 256,
			// Node, Apache and Uvicorn close an idle connection after 5 s. A call written just
			// then would have an unknown outcome, so this side closes first.
			IdleConnTimeout:        4 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
		},
	}
}

// newGuard checks the address that is about to be dialled, so no DNS answer can get around it.
func newGuard(allowPrivate []netip.Prefix) func(network, address string, _ syscall.RawConn) error {
	allowed := slices.Clone(allowPrivate)
	return func(_, address string, _ syscall.RawConn) error {
		resolved, err := netip.ParseAddrPort(address)
		if err != nil {
			return fmt.Errorf("%w (%w)", ErrBlocked, err)
		}
		if permits(allowed, resolved.Addr().Unmap()) {
			return nil
		}
		return ErrBlocked
	}
}

var public = ssrf.New(ssrf.WithAnyPort())

func permits(allowPrivate []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(allowPrivate, func(prefix netip.Prefix) bool { return prefix.Contains(ip) }) || public.SafeAddr(ip) == nil
}

// MissingRange reports whether the client would refuse a URL, and returns the range that would allow it. It does
// no DNS lookup, so it judges only a host that is an IP address or localhost.
func MissingRange(allowPrivate []netip.Prefix, raw string) (missing netip.Prefix, blocked bool) {
	parsed, err := url.Parse(raw)
	if err != nil {
		return missing, false
	}
	host := parsed.Hostname()
	if host == "localhost" && !permits(allowPrivate, netip.IPv6Loopback()) {
		host = "127.0.0.1"
	}
	ip, err := netip.ParseAddr(host)
	if ip = ip.Unmap(); err != nil || permits(allowPrivate, ip) {
		return missing, false
	}
	return netip.PrefixFrom(ip, ip.BitLen()), true
}

// CheckURL validates the form of a URL that is to be set on an app. Its address is checked later, at each
// connection. The error does not repeat the URL, which may hold a password.
func CheckURL(raw string) error {
	parsed, err := url.Parse(raw)
	switch {
	case err != nil:
		return errors.New("not a URL: write it like https://app.example.com/sayso")
	case parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("the URL must start with https:// or http://")
	case parsed.Hostname() == "":
		return errors.New("the URL has no host: write it like https://app.example.com/sayso")
	case parsed.User != nil:
		return errors.New("the URL holds a user name or password: remove it")
	}
	return nil
}
