//go:build unix

package main

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
)

// The tests run this binary again as sayso, so they see what a person at a terminal sees.
func TestMain(m *testing.M) {
	if os.Getenv("RUN_AS_SAYSO") != "" {
		main()
		return
	}
	pgtest.Main(m)
}

type terminal struct {
	t   *testing.T
	env []string
}

func newTerminal(t *testing.T, env ...string) terminal {
	t.Parallel()
	return terminal{t, append(env, "RUN_AS_SAYSO=1", "GORACE="+os.Getenv("GORACE")+" atexit_sleep_ms=0", "SAYSO_LISTEN=127.0.0.1:0", "SAYSO_DATA_DIR="+t.TempDir(),
		"PATH="+os.Getenv("PATH"), "HOME="+os.Getenv("HOME"))}
}

func (term terminal) command(args ...string) *exec.Cmd {
	command := exec.Command(os.Args[0], args...)
	command.Env = term.env
	return command
}

// run fails the test unless the command succeeds or fails as wanted and prints each text.
func (term terminal) run(succeeds bool, args string, texts ...string) (stdout string) {
	term.t.Helper()
	var out, errs bytes.Buffer
	command := term.command(strings.Fields(args)...)
	command.Stdout, command.Stderr = &out, &errs
	if err := command.Run(); (err == nil) != succeeds {
		term.t.Fatalf("sayso %s: %v\n%s%s", args, err, &out, &errs)
	}
	contains(term.t, out.String()+errs.String(), texts...)
	return strings.TrimSpace(out.String())
}

// start runs a server until it prints the line that begins with label, and returns that line's URL.
func (term terminal) start(subcommand, label string) (url string, end func(os.Signal) error) {
	term.t.Helper()
	command := term.command(subcommand)
	command.Stderr = term.t.Output()
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		term.t.Fatal(err)
	}
	end = func(signal os.Signal) error {
		_ = command.Process.Signal(signal)
		return command.Wait()
	}
	term.t.Cleanup(func() { _ = end(syscall.SIGTERM) })
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if url, ok := strings.CutPrefix(lines.Text(), label+": "); ok {
			return url, end
		}
	}
	term.t.Fatalf("sayso %s printed no %s", subcommand, label)
	return "", nil
}

func contains(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Fatalf("%q is missing from:\n%s", text, output)
		}
	}
}

func fetch(t *testing.T, method, url, token, body string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}

func file(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "sayso.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const hello = `{"threadId":"t","messages":[{"id":"m","role":"user","content":"hello"}]}`

func TestALocalServerNeedsNoKeysAndSurvivesAKill(t *testing.T) {
	term := newTerminal(t)
	term.run(false, "app create crm", "no server is running", "sayso serve")
	url, end := term.start("serve", "Sayso")
	term.run(true, "app create crm --origins https://crm.example", "SAYSO_URL="+url, "SAYSO_SIGNING_SECRET=whsec_")
	term.run(true, "app create local --backend-url http://127.0.0.1:3000", "backendUrl", "--allow-private 127.0.0.1/32")
	term.run(false, "app create crm", "exists already")
	term.run(false, "app create other --url http://127.0.0.1:1", "no key for")

	strict, loose := file(t, "actions: [{name: merge, risk: high}]"), file(t, "actions: [{name: merge, risk: low}]")
	term.run(true, "publish --app crm "+strict, "merge", "Published version 1")
	term.run(true, "publish --app crm --dry-run "+loose, "stays at version 1")
	term.run(false, "publish --app crm --dry-run --fail-on-looser "+loose, "merge")
	term.run(false, "publish --app crm --fail-on-looser "+loose, "Nothing was published")
	term.run(false, "publish --app crm "+file(t, "actions: [{name: merge, rsk: low}]"), "actions[0].rsk", "risk")

	token := term.run(true, "token --app crm --sub ada")
	contains(t, fetch(t, "POST", url+"/v1/apps/crm/agent", token, hello), "model_not_configured", "OPENAI_API_KEY")

	_ = end(syscall.SIGKILL)
	url, end = term.start("serve", "Sayso")
	contains(t, fetch(t, "GET", url+"/v1/apps/crm/actions", token, ""), `"needs":"tap"`)
	contains(t, fetch(t, "GET", url+"/v1/apps/crm/threads/t", token, ""), "hello")
	if err := end(os.Interrupt); err != nil {
		t.Fatal(err)
	}
}

func TestTheDemoRunsAgainOnItsOwnData(t *testing.T) {
	term := newTerminal(t)
	for range 2 {
		shop, end := term.start("demo", "Shop")
		contains(t, fetch(t, "GET", shop, "", ""), "widget.js", "stand-in")
		if err := end(syscall.SIGTERM); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheDemosStandInGetsTheUsualHistory(t *testing.T) {
	term := newTerminal(t)
	term.start("demo", "Shop")
	// The stand-in finds the order's id only if this message of about 10,000 tokens reaches it uncut.
	padding := strings.Repeat("so ", 5000)
	scenario := "scenarios: [{name: a, permissions: [orders.read], say: " + padding + "look up A-1041 " + padding + ", expect: [get_order]}]"
	term.run(true, "test --app shop "+file(t, scenario), "1 of 1")
}

func TestAnExternalDatabaseNeedsItsKeys(t *testing.T) {
	term := newTerminal(t, "DATABASE_URL="+pgtest.URL(t))
	key := strings.Repeat("k", 32)
	term.run(false, "serve", "SAYSO_ADMIN_KEY and SAYSO_SECRET_KEY")
	term.run(false, "serve --admin-key short --secret-key "+key, "32 characters")

	term.env = append(term.env, "SAYSO_ADMIN_KEY="+key, "SAYSO_SECRET_KEY="+key)
	url, _ := term.start("serve", "Sayso")
	term.run(false, "serve --secret-key x"+key, "not the one that this database was set up with")
	term.run(true, "app create shop --url "+url)
	term.run(false, "demo", "that the demo did not make")
}
