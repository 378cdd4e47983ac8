//go:build proxies

package api_test

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/jobs"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/postgres/pgtest"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/internal/usage"
)

// startProxy runs a program on a configuration in which PORT and DIR are filled in, and returns its address.
func startProxy(t *testing.T, config, program string, args ...string) (address string) {
	t.Helper()
	free := listenOnLoopback(t)
	address, dir := free.Addr().String(), t.TempDir()
	free.Close()
	file := filepath.Join(dir, "config")
	config = strings.NewReplacer("PORT", strings.TrimPrefix(address, "127.0.0.1:"), "DIR", dir).Replace(config)
	same(t, "error", os.WriteFile(file, []byte(config), 0o600), nil)

	cmd := exec.Command(program, append(args, file)...)
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; run `make test-proxies`", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	eventually(t, program+" listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
	return address
}

func listenOnLoopback(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	same(t, "error", err, nil)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestBehindNginxTextArrivesAsItIsWritten(t *testing.T) {
	in, chat := start(t)
	// Nothing here is about buffering. The rest keeps nginx's files in the test's folder.
	behind := *in.Node
	behind.URL = "http://" + startProxy(t, `daemon off; master_process off; pid DIR/pid; error_log stderr; events {}
		http {
			access_log off; client_body_temp_path DIR/1; proxy_temp_path DIR/2; fastcgi_temp_path DIR/3; uwsgi_temp_path DIR/4; scgi_temp_path DIR/5;
			server { listen 127.0.0.1:PORT; location / { proxy_pass `+in.URL+`; } }
		}`, "nginx", "-e", "stderr", "-c")
	chat = chat.On(&behind)

	hold := make(chan struct{})
	in.Model.Script(modeltest.Reply{Text: "First words, ", Hold: hold, Then: "and the rest.", Calls: []modeltest.Call{refund}})
	run := chat.Start(apitest.Words("hi")).UntilText("First words, ")
	close(hold)
	chat.Send(apitest.Tap(run.Finish().MustCard(), true))
	same(t, "text", run.Text, "First words, and the rest.")
	lines(t, "deliveries", in.Backend.Log(), refundTapped)
}

// pooled puts PgBouncer, in transaction mode, before a database.
func pooled(t *testing.T, databaseURL string) string {
	config, err := pgx.ParseConfig(databaseURL)
	same(t, "error", err, nil)
	// PgBouncer refuses to run as root, and as another user cannot reach the socket of the tests' Postgres.
	network, socket := pgconn.NetworkAddress(config.Host, config.Port)
	bridge := listenOnLoopback(t)
	go func() {
		for {
			near, err := bridge.Accept()
			if err != nil {
				return
			}
			if far, err := net.Dial(network, socket); err == nil {
				go func() { _, _ = io.Copy(far, near); far.Close() }()
				go func() { _, _ = io.Copy(near, far); near.Close() }()
			}
		}
	}()
	var args []string
	if os.Geteuid() == 0 {
		args = []string{"-u", "nobody"}
	}
	// With round robin, no client gets the same connection twice running.
	return "postgres://sayso@" + startProxy(t, fmt.Sprintf(`[databases]
sayso = host=127.0.0.1 port=%d dbname=%s user=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = PORT
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
log_connections = 0
log_disconnections = 0
`, bridge.Addr().(*net.TCPAddr).Port, config.Database, config.User), "pgbouncer", args...) + "/sayso?sslmode=disable"
}

func TestThroughPgBouncerNodesStartTogetherAndWorkJobs(t *testing.T) {
	t.Parallel()
	url := pooled(t, pgtest.URL(t))
	var nodes sync.WaitGroup
	for range 3 {
		nodes.Go(func() {
			db, err := store.Open(t.Context(), url)
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(db.Close)
			runner, err := jobs.Start(t.Context(), db, slog.New(slog.NewTextHandler(t.Output(), nil)), usage.FoldJob(db))
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(runner.Close)
		})
	}
	nodes.Wait()
	db, err := store.Open(t.Context(), url)
	same(t, "error", err, nil)
	defer db.Close()
	eventually(t, "a job is done, and no lock is left", func() (holds bool) {
		same(t, "error", db.Pool.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM river_job WHERE state = 'completed') AND NOT EXISTS
			(SELECT FROM pg_locks JOIN pg_database ON oid = database WHERE locktype = 'advisory' AND datname = current_database())`).Scan(&holds), nil)
		return holds
	})
}

func TestThroughPgBouncerCardsGrantsAndOverridesWork(t *testing.T) {
	in, chat := startDelegated(t, emailAcme)
	url := pooled(t, in.DatabaseURL)
	first, second := in.AddNode(url), in.AddNode(url)

	var talking sync.WaitGroup
	for i := range 20 {
		talking.Go(func() {
			other := in.Chat(fmt.Sprint("user-", i))
			for _, node := range []*apitest.Node{first, second, first} {
				if run := other.On(node).Say("hi"); run.Text != "OK." {
					t.Error(run.Raw)
				}
			}
		})
	}
	talking.Wait()

	same(t, "runs under the delegation", emailsBo(in, chat.On(first), true), true)
	chat.On(second).Send(apitest.Tap(proposes(in, chat.On(first), refund), true))
	card := proposes(in, chat.On(first), refund)
	first.Admin("PATCH", apitest.App+"/overrides/refund_order", `{"enabled":false}`).Want(http.StatusOK)
	chat.On(second).Send(apitest.Tap(card, true))
	lines(t, "deliveries", in.Backend.Log(), "email "+toBo+" grant", refundTapped)
	same(t, "audit", second.CallLog(), in.CallLog())
}

func TestThroughPgBouncerANodeThatIsCutOffLosesItsLocks(t *testing.T) {
	t.Parallel()
	for name, cutOff := range map[string]func(*testing.T, *apitest.Install, string){"in an override": cutOffInAnOverride, "in a save": cutOffInASave} {
		t.Run(name, func(t *testing.T) {
			in, _ := start(t)
			cutOff(t, in, pooled(t, in.DatabaseURL))
		})
	}
}
