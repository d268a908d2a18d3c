package modsource

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/text"
	"github.com/moddiff/moddiff/moddiff/internal/checksumdb"
)

// A sumDB is the checksum database that GOSUMDB names.
type sumDB struct {
	*checksumdb.DB
	name string
}

// ChecksumDB returns the value of GOSUMDB without its URL, or "" if no checksum
// database is asked about the module path.
func (s *Source) ChecksumDB(path string) string {
	if module.MatchPrefixPatterns(s.settings.Private("GONOSUMDB"), path) {
		return ""
	}
	key, _, _ := strings.Cut(s.goSumDB(), " ")
	switch key {
	case "off":
		return ""
	case "":
		s.unverified.Store(true)
	}
	return key
}

// Unverified reports whether a file that go.sum lacks went unverified because
// GOSUMDB has no value: not in Go's settings, and not in [Config.DefaultSumDB].
func (s *Source) Unverified() bool { return s.unverified.Load() }

func (s *Source) readGoSumDB() string {
	value := cmp.Or(s.settings.Get("GOSUMDB"), s.cfg.DefaultSumDB)
	if value == "" && !s.cfg.Offline {
		value = s.askGoEnv("GOSUMDB")
	}
	return strings.TrimSpace(value)
}

func (s *Source) openSumDB() (*sumDB, error) {
	defaultName := cmp.Or(s.settings.Default("GOSUMDB"), s.cfg.DefaultSumDB)
	setting, err := checksumdb.ParseSetting(s.goSumDB(), defaultName)
	if err != nil {
		return nil, fmt.Errorf("invalid GOSUMDB: %w", err)
	}
	server := sync.OnceValues(func() (*proxy, error) { return s.findSumDB(setting) })
	cfg := checksumdb.Config{Setting: setting, Cache: s.cache}
	if s.modCache() != "" {
		cfg.GoCacheDir = filepath.Join(s.modCache(), "cache", "download", "sumdb")
	}
	cfg.Fetch = func(file string) ([]byte, error) {
		p, err := server()
		if err != nil {
			return nil, err
		}
		got, err := s.get(s.ctx, p, sumDBRequest(file), nil)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		return got.data, nil
	}
	return &sumDB{checksumdb.Open(cfg), setting.Name}, nil
}

// findSumDB returns where the database's files are: at the URL of GOSUMDB, or
// else at the first proxy that supports it, or else at its name.
func (s *Source) findSumDB(setting checksumdb.Setting) (*proxy, error) {
	if setting.URL == "" {
		p, err := s.proxyForSumDB(setting.Name)
		if p != nil || err != nil {
			return p, err
		}
	}
	p, err := parseProxy(cmp.Or(setting.URL, "https://"+setting.Name))
	if err != nil {
		return nil, fmt.Errorf("invalid URL in GOSUMDB: %w", err)
	}
	return p, s.addAuth([]*proxy{p})
}

// proxyForSumDB returns neither a proxy nor an error if none supports the database.
func (s *Source) proxyForSumDB(name string) (*proxy, error) {
	route, err := s.route()
	if err != nil {
		return nil, err
	}
	dir := "sumdb/" + name
	var found *proxy
	_, answers, exhausted := route.walk(func(_ int, p *proxy) (reply, error) {
		got, err := s.get(s.ctx, p, sumDBRequest(dir+"/supported"), nil)
		if err == nil {
			found = p.below(dir)
		}
		return got, err
	})
	if found != nil || exhausted {
		return found, nil
	}
	return nil, text.Join(answers...)
}

func sumDBRequest(file string) request {
	isRecord := strings.HasPrefix(file, "lookup/")
	check := func(data []byte) (bool, error) {
		if isRecord && (len(data) == 0 || isHTML(data)) {
			return false, errors.New("the reply is no record: does the server want a login?")
		}
		return true, nil // one that is cut short fails its proof
	}
	return request{file: file, limit: checksumdb.MaxFile, check: check}
}
