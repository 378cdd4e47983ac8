package pgtest

import (
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Template is a database that is prepared once for a test binary, and of which each test gets a copy.
// Copying a schema takes a fraction of the time that migrating one does, and emptying a used copy takes less again.
type Template struct {
	// Prepare fills the empty database at url. It must close its connections before it returns.
	Prepare func(url string) error

	once     sync.Once
	name     string
	contents contents
	err      error

	mu   sync.Mutex
	used []string
}

// URL returns the URL of a database that holds what the template does. When the test ends, its connections are
// ended and the URL stops working.
func (p *Template) URL(t testing.TB) string {
	t.Helper()
	running := runningServer(t)
	p.once.Do(func() {
		p.name = newName()
		if p.err = running.execute("CREATE DATABASE " + p.name); p.err != nil {
			return
		}
		if p.err = p.Prepare(running.urlOf(p.name)); p.err == nil {
			p.err = running.within(p.name, p.contents.read)
		}
	})
	if p.err != nil {
		t.Fatal("pgtest: prepare the template:", p.err)
	}
	name, err := p.take(running)
	if err != nil {
		t.Fatal("pgtest:", err)
	}
	t.Cleanup(func() {
		if err := p.giveBack(running, name); err != nil {
			t.Error("pgtest:", err)
		}
	})
	return running.urlOf(name)
}

// take returns a used copy if emptying it makes it equal to the template, and else a new one.
func (p *Template) take(running *server) (name string, err error) {
	if name = p.popUsed(); name != "" {
		var isLikeNew bool
		err = running.within(name, func(conn *pgx.Conn) (err error) {
			isLikeNew, err = p.contents.restore(conn)
			return err
		})
		if err != nil || isLikeNew {
			return name, err
		}
		if err := running.drop(name); err != nil {
			return "", err
		}
	}
	name = newName()
	return name, running.execute("CREATE DATABASE " + name + " TEMPLATE " + p.name)
}

func (p *Template) popUsed() (name string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.used) - 1; last >= 0 {
		name, p.used = p.used[last], p.used[:last]
	}
	return name
}

// giveBack renames a copy, so that nothing which its test has left running can reach the next test's data.
func (p *Template) giveBack(running *server, name string) error {
	renamed := newName()
	if err := running.disconnect(name); err != nil {
		return err
	}
	if err := running.execute("ALTER DATABASE " + name + " RENAME TO " + renamed + "; ALTER DATABASE " + renamed + " ALLOW_CONNECTIONS true"); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used = append(p.used, renamed)
	return nil
}
