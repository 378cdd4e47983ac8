package pgtest

import (
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Template is a database that is prepared once, and of which each test gets a copy.
// Copying a schema takes a fraction of the time that migrating one does, and emptying a used copy takes less again.
type Template struct {
	// Name is that of the database. Packages that give the same one may share it, within one run of go test.
	Name string
	// Prepare fills the empty database at url.
	Prepare func(url string) error

	once     sync.Once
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
	p.once.Do(func() { p.err = p.load(running) })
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

// load prepares the template, unless an earlier test binary has. It gets its name only once it is whole.
func (p *Template) load(running *server) error {
	exists, err := running.has(p.Name)
	if err != nil {
		return err
	}
	if !exists {
		draft := newName()
		if err := running.execute("CREATE DATABASE " + draft); err != nil {
			return err
		}
		if err := p.Prepare(running.urlOf(draft)); err != nil {
			return err
		}
		if err := running.rename(draft, p.Name); err != nil {
			return err
		}
	}
	return running.within(p.Name, p.contents.read)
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
	return name, running.execute("CREATE DATABASE " + name + " TEMPLATE " + p.Name)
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
	if err := running.rename(name, renamed); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.used = append(p.used, renamed)
	return nil
}
