// Package proxytest is a module proxy on loopback, for tests and benchmarks.
// It can be slow or faulty, and it records what it was asked.
package proxytest

import (
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/mod/module"
)

// Modules lays out go.mod files, keyed "path@version", as a proxy has them.
// An empty text stands for a go.mod with only a module line.
func Modules(gomods map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for key, text := range gomods {
		modPath, version, _ := strings.Cut(key, "@")
		if text == "" {
			text = "module " + modPath + "\n"
		}
		files[escape(modPath)+"/@v/"+escape(version)+".mod"] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

// escape is module.EscapePath without the checks, so that tests can serve bad names.
func escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		if 'A' <= r && r <= 'Z' {
			b.WriteByte('!')
			r += 'a' - 'A'
		}
		b.WriteRune(r)
	}
	return b.String()
}

// A Proxy serves the files that it was given. Where those lack them, it
// answers any .info, and makes a module's list from its .mod files.
type Proxy struct {
	*httptest.Server
	files fs.FS

	mu                        sync.Mutex
	delay                     time.Duration
	rules                     []*rule
	requests                  []string
	active, peak, connections int
}

type rule struct {
	match string
	left  int
	fault Fault
}

// New starts a proxy that ends with the test.
func New(tb testing.TB, files fs.FS) *Proxy {
	p := Unstarted(files)
	p.Start()
	tb.Cleanup(p.Close)
	return p
}

// Unstarted returns a proxy for the caller to Start or StartTLS, and to Close.
func Unstarted(files fs.FS) *Proxy {
	p := &Proxy{files: files}
	p.Server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			p.locked(func() { p.connections++ })
		}
	}
	return p
}

// Close ends the proxy, and any request that it stalls.
func (p *Proxy) Close() {
	p.CloseClientConnections()
	p.Server.Close()
}

// SetDelay adds d to each request from now on.
func (p *Proxy) SetDelay(d time.Duration) { p.locked(func() { p.delay = d }) }

// Always is the count of a permanent fault.
const Always = -1

// Fail answers the next count requests whose path contains match with the fault.
// Of several calls that apply to a request, the earliest wins.
func (p *Proxy) Fail(match string, count int, fault Fault) {
	p.locked(func() { p.rules = append(p.rules, &rule{match, count, fault}) })
}

// Reset forgets the faults and the records.
func (p *Proxy) Reset() {
	p.locked(func() {
		p.rules = nil
		p.requests = nil
		p.peak = 0
		p.connections = 0
	})
}

// Requests returns the paths that were asked for, in order, without the leading slash.
func (p *Proxy) Requests() (paths []string) {
	p.locked(func() { paths = slices.Clone(p.requests) })
	return paths
}

// Count returns the number of requests whose path contains match.
func (p *Proxy) Count(match string) int {
	return len(slices.DeleteFunc(p.Requests(), func(path string) bool { return !strings.Contains(path, match) }))
}

// Peak returns the most requests that were waiting out the delay at once.
func (p *Proxy) Peak() (n int) {
	p.locked(func() { n = p.peak })
	return n
}

// Connections returns the number of connections that were opened.
func (p *Proxy) Connections() (n int) {
	p.locked(func() { n = p.connections })
	return n
}

func (p *Proxy) locked(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	f()
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	var delay time.Duration
	var fault Fault
	p.locked(func() {
		p.requests = append(p.requests, name)
		p.active++
		p.peak = max(p.peak, p.active)
		delay = p.delay
		for _, rule := range p.rules {
			if rule.left != 0 && strings.Contains(name, rule.match) {
				rule.left--
				fault = rule.fault
				break
			}
		}
	})
	select {
	case <-time.After(delay):
	case <-r.Context().Done():
	}
	p.locked(func() { p.active-- })

	body, ok := p.content(name)
	switch {
	case fault != nil:
		fault(w, r, body)
	case !ok:
		http.Error(w, "not found", http.StatusNotFound)
	default:
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	}
}

func (p *Proxy) content(name string) ([]byte, bool) {
	if data, err := fs.ReadFile(p.files, name); err == nil {
		return data, true
	}
	dir, base := path.Split(name)
	if escaped, ok := strings.CutSuffix(base, ".info"); ok {
		version, err := module.UnescapeVersion(escaped)
		return info(version), err == nil
	}
	if base != "list" {
		return nil, false
	}
	entries, err := fs.ReadDir(p.files, path.Clean(dir))
	var list []byte
	for _, e := range entries {
		escaped, isMod := strings.CutSuffix(e.Name(), ".mod")
		if version, err := module.UnescapeVersion(escaped); isMod && err == nil && !module.IsPseudoVersion(version) {
			list = append(list, version+"\n"...)
		}
	}
	return list, err == nil
}
