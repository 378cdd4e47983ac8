package pgtest

import (
	"sync"
	"testing"
)

// Template is a database that is prepared once for a test binary and then copied for each test.
// Copying a schema takes a fraction of the time that migrating one does.
type Template struct {
	// Prepare fills the empty database at url. It must close its connections before it returns.
	Prepare func(url string) error

	once sync.Once
	name string
	err  error
}

// URL returns the URL of a new copy of the template, which is dropped when the test ends.
func (p *Template) URL(t testing.TB) string {
	t.Helper()
	running := runningServer(t)
	p.once.Do(func() {
		p.name = newName()
		if p.err = execute(running, "CREATE DATABASE "+p.name); p.err == nil {
			p.err = p.Prepare(urlOf(t, running, p.name))
		}
	})
	if p.err != nil {
		t.Fatal("pgtest: prepare the template:", p.err)
	}
	return copyOf(t, p.name)
}
