package admission_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/internal/admission"
	"github.com/sayso-dev/sayso/internal/fault"
)

const mebibyte = 1 << 20

// open begins a request that stays under way until end is called.
func open(c *admission.Controller, body string, handle func(*http.Request) error) (code string, end func()) {
	c.Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		err := handle(r)
		end = admission.Retain(r.Context())
		if refusal, refused := errors.AsType[*fault.Error](err); refused {
			code = refusal.Code
			end()
		}
	})).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", "/", strings.NewReader(body)))
	return code, end
}

// as enters as "app/user", and then does the work.
func as(who string, work func(context.Context) error) func(*http.Request) error {
	return func(r *http.Request) error {
		app, user, _ := strings.Cut(who, "/")
		if err := admission.Enter(r.Context(), app, "", user); err != nil {
			return err
		}
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			return err
		}
		return work(r.Context())
	}
}

func holding(bytes int) func(context.Context) error {
	return func(ctx context.Context) error { return admission.Hold(ctx, bytes) }
}

func reading(purpose admission.Purpose, bytes int) func(context.Context) error {
	return func(ctx context.Context) error {
		return admission.Read(ctx, purpose, func() (int, bool, error) { return bytes, false, nil })
	}
}

// expect opens a request, which must be refused with this code, or let in if the code is empty.
func expect(t *testing.T, c *admission.Controller, want string, handle func(*http.Request) error) (end func()) {
	t.Helper()
	code, end := open(c, "", handle)
	if code != want {
		t.Fatalf("refused with %q, want %q", code, want)
	}
	return end
}

func TestAUsersRequestsAreCounted(t *testing.T) {
	c := admission.New(admission.Limits{RequestsPerUser: 2}, time.Now)
	expect(t, c, "", as("shop/ada", holding(0)))
	end := expect(t, c, "", as("shop/ada", holding(0)))
	expect(t, c, "rate_limited", as("shop/ada", holding(0)))
	expect(t, c, "", as("shop/bob", holding(0)))
	expect(t, c, "", as("bank/ada", holding(0)))
	end()
	expect(t, c, "", as("shop/ada", holding(0)))
}

func TestBytesAreSharedAmongUsersAndApps(t *testing.T) {
	c := admission.New(admission.Limits{Bytes: 80 * mebibyte}, time.Now)
	large := holding(10 * mebibyte)
	expect(t, c, "", as("shop/ada", holding(200*mebibyte)))()
	for _, app := range []string{"shop", "bank"} {
		for user := range 4 {
			expect(t, c, "", as(fmt.Sprint(app, "/", user), large))
		}
		expect(t, c, "rate_limited", as(app+"/0", large))
		expect(t, c, "too_busy", as(app+"/ada", large))
	}
	expect(t, c, "too_busy", as("farm/ada", reading(admission.ToSend, 10*mebibyte)))
	expect(t, c, "", as("shop/ada", reading(admission.ToAct, 100<<10)))
	expect(t, c, "", as("shop/0", reading(admission.ToFinish, 10*mebibyte)))
}

func TestABodyCountsByItsSizeAndItsValues(t *testing.T) {
	for body, fit := range map[string]int{strings.Repeat("x", 3*mebibyte): 3, strings.Repeat("{},", 30_000): 2} {
		c := admission.New(admission.Limits{Bytes: 80 * mebibyte}, time.Now)
		for i := range fit + 1 {
			if code, _ := open(c, body, as("shop/ada", holding(0))); (code == "") != (i < fit) {
				t.Errorf("body %d of %.6s… got %q, and %d should fit", i+1, body, code, fit)
			}
		}
	}
}

func TestSyncsHaveARate(t *testing.T) {
	now := time.Now()
	c := admission.New(admission.Limits{SyncsPerMinute: 10}, func() time.Time { return now })
	for range 10 {
		expect(t, c, "", as("shop/ada", reading(admission.ToSend, 100)))()
	}
	expect(t, c, "rate_limited", as("shop/ada", reading(admission.ToSend, 100)))
	expect(t, c, "", as("shop/ada", reading(admission.ToAct, 100)))()
	expect(t, c, "", as("shop/bob", reading(admission.ToSend, 25*mebibyte)))()

	now = now.Add(time.Minute)
	expect(t, c, "", as("shop/ada", reading(admission.ToSend, 100)))()
	expect(t, c, "rate_limited", as("shop/bob", reading(admission.ToAct, 100)))
	expect(t, c, "", as("shop/bob", reading(admission.ToFinish, 100)))()
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	failed := make(chan error)
	c := admission.New(admission.Limits{WriteTime: 20 * time.Millisecond}, time.Now)
	server := httptest.NewServer(c.Serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, err := w.Write(make([]byte, 32*mebibyte))
		failed <- err
	})))
	defer server.Close()
	connection, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	_, _ = io.WriteString(connection, "GET / HTTP/1.1\r\nHost: sayso\r\n\r\n")
	if err := <-failed; !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the write ended with %v", err)
	}
}
