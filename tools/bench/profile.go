package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
)

// profileSeconds is the length of one CPU profile. The server must be told it beforehand, and `go tool pprof` adds up several files.
const profileSeconds = 5

// profiler saves profiles in dir, unless that is empty.
type profiler struct {
	dir string
	// suite is the name of the one that is running.
	suite atomic.Value
}

// watch saves one CPU and one heap profile after another, as SUITE-PID-cpu-N.pprof and SUITE-PID-heap-N.pprof.
func (p *profiler) watch(node *process) (stop func()) {
	var stopped atomic.Bool
	var watching sync.WaitGroup
	watching.Go(func() {
		err := os.MkdirAll(p.dir, 0o750)
		for n := 1; err == nil && !stopped.Load(); n++ {
			save := func(kind, path string) error {
				name := fmt.Sprintf("%s-%d-%s-%03d.pprof", p.suite.Load(), node.PID, kind, n)
				profile, err := fetch(context.Background(), http.MethodGet, node.PrivateURL+"/debug/pprof/"+path, "", nil)
				if err != nil {
					return err
				}
				return os.WriteFile(filepath.Join(p.dir, name), profile, 0o600)
			}
			if err = save("cpu", fmt.Sprint("profile?seconds=", profileSeconds)); err == nil {
				err = save("heap", "heap")
			}
		}
		if err != nil {
			log.Println("Profiling has stopped:", err)
		}
	})
	return func() {
		stopped.Store(true)
		watching.Wait()
	}
}
