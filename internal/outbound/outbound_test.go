package outbound

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
)

// TestGuard judges address values, and dials nothing.
func TestGuard(t *testing.T) {
	t.Parallel()
	guard := newGuard([]netip.Prefix{netip.MustParsePrefix("10.1.0.0/16"), netip.MustParsePrefix("fd00:1::/32")})
	for address, allowed := range map[string]bool{
		"93.184.215.14:443":       true,
		"93.184.215.14:8443":      true,
		"[2606:2800:21f::1]:3000": true,
		"10.1.2.3:80":             true,
		"[::ffff:10.1.2.3]:80":    true,
		"[fd00:1::5]:80":          true,
		"10.2.0.1:80":             false,
		"127.0.0.1:80":            false,
		"0.0.0.0:80":              false,
		"169.254.1.1:80":          false,
		"172.16.0.1:80":           false,
		"192.168.0.1:80":          false,
		"100.64.0.1:80":           false,
		"[::1]:80":                false,
		"[::]:80":                 false,
		"[::ffff:127.0.0.1]:80":   false,
		"[64:ff9b::a00:1]:80":     false,
		"[2002:a00:1::]:80":       false,
		"[fe80::1%eth0]:80":       false,
		"[fd00:2::5]:80":          false,
		"not an address":          false,
	} {
		want := ErrBlocked
		if allowed {
			want = nil
		}
		if err := guard("tcp", address, nil); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want allowed=%v", address, err, allowed)
		}
	}
}

func TestClient(t *testing.T) {
	t.Parallel()
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hits.Add(1)
		http.Redirect(w, r, "/elsewhere", http.StatusFound)
	}))
	defer server.Close()
	get := func(client *http.Client, url string) (int, error) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err != nil {
			return 0, err
		}
		return response.StatusCode, response.Body.Close()
	}

	for _, url := range []string{server.URL, strings.Replace(server.URL, "127.0.0.1", "localhost", 1)} {
		if _, err := get(NewClient(nil), url); !errors.Is(err, ErrBlocked) || !strings.Contains(err.Error(), "--allow-private") {
			t.Errorf("%s: got %v, want ErrBlocked", url, err)
		}
	}
	client := NewClient([]netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")})
	if status, err := get(client, server.URL); status != http.StatusFound || hits.Load() != 1 {
		t.Errorf("got %d (%v) after %d requests, want the redirect itself after 1", status, err, hits.Load())
	}
	if client.Transport.(*http.Transport).Proxy != nil {
		t.Error("a proxy would connect on the client's behalf, past the guard")
	}
}

func TestCheckURL(t *testing.T) {
	t.Parallel()
	for raw, fix := range map[string]string{
		"https://app.example.com/sayso?x=1":    "",
		"HTTP://[::1]:3000":                    "",
		"":                                     "must start with",
		"app.example.com:3000/sayso":           "must start with",
		"ftp://app.example.com":                "must start with",
		"https://:443/sayso":                   "no host",
		"https://ada:hunter2@app.example.com":  "remove it",
		"https://ada:hunter2@app example.com/": "not a URL",
	} {
		err := CheckURL(raw)
		lacksFix := err != nil && !strings.Contains(err.Error(), fix)
		leaksPassword := err != nil && strings.Contains(err.Error(), "hunter2")
		if (err == nil) != (fix == "") || lacksFix || leaksPassword {
			t.Errorf("%q: got %v, want %q", raw, err, fix)
		}
	}
}
