package modsource

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/web"
)

// A route is what GOPROXY says: proxies to ask in order, and what follows them.
type route struct {
	proxies []*proxy
	end     routeEnd
}

type routeEnd int

const (
	endOfList routeEnd = iota
	endOff
	endDirect
	endPrivate // direct, because GONOPROXY or GOPRIVATE says so
)

// routeTo returns the route for a module path. With an error, the route is empty.
func (s *Source) routeTo(path string) (*route, error) {
	if module.MatchPrefixPatterns(s.settings.Private("GONOPROXY"), path) {
		return &route{end: endPrivate}, nil
	}
	r, err := s.route()
	return cmp.Or(r, &route{}), err
}

func (s *Source) readRoute() (*route, error) {
	list := cmp.Or(s.settings.Get("GOPROXY"), s.cfg.DefaultProxy)
	if list == "" && s.cfg.Offline {
		return nil, fmt.Errorf("GOPROXY: %w", errOffline)
	}
	if list == "" {
		list = s.askGoEnv("GOPROXY")
	}
	if list == "" {
		return nil, errors.New("GOPROXY is not set, and there is no Go installation to take its default from: " +
			"set GOPROXY to the URL of a module proxy")
	}
	r, err := parseRoute(list)
	if err != nil {
		return nil, fmt.Errorf("invalid GOPROXY: %w", err)
	}
	if err := s.addAuth(r.proxies); err != nil {
		return nil, err
	}
	return r, nil
}

// addAuth gives the credentials of GOAUTH to those proxies that speak HTTPS.
func (s *Source) addAuth(proxies []*proxy) error {
	for _, p := range proxies {
		if p.url == nil || p.url.Scheme != "https" {
			continue
		}
		auth, err := s.auth()
		if err != nil {
			return fmt.Errorf("invalid GOAUTH: %w", err)
		}
		p.auth = auth
	}
	return nil
}

// parseRoute reads a GOPROXY list as the go command does.
func parseRoute(list string) (*route, error) {
	r := &route{}
	for list != "" && r.end == endOfList {
		entry, anyFailure := list, false
		if i := strings.IndexAny(list, ",|"); i >= 0 {
			entry = list[:i]
			anyFailure = list[i] == '|'
			list = list[i+1:]
		} else {
			list = ""
		}
		switch entry = strings.TrimSpace(entry); entry {
		case "":
		case "off":
			r.end = endOff
		case "direct":
			r.end = endDirect
		default:
			p, err := parseProxy(entry)
			if err != nil {
				// A comma in a password splits it over two entries, so no part is quoted.
				if strings.Contains(list, "@") {
					return nil, fmt.Errorf("entry %d: %w", len(r.proxies)+1, err)
				}
				return nil, fmt.Errorf("%s: %w", web.Host(entry), err)
			}
			p.anyFailure = anyFailure
			r.proxies = append(r.proxies, p)
		}
	}
	if len(r.proxies) == 0 && r.end == endOfList {
		return nil, errors.New("the list has no entries")
	}
	return r, nil
}

func parseProxy(entry string) (*proxy, error) {
	if strings.ContainsAny(entry, ".:/") && !strings.Contains(entry, ":/") && !filepath.IsAbs(entry) && !path.IsAbs(entry) {
		entry = "https://" + entry
	}
	u, err := url.Parse(entry)
	if err != nil {
		return nil, errors.New("not a URL (special characters in a password need %-escapes)")
	}
	p := &proxy{name: web.Host(entry), user: u.User}
	switch {
	case u.Scheme == "file":
		p.name = "file:// proxy"
		p.dir, err = web.FilePath(u)
		return p, err
	case u.Scheme != "https" && u.Scheme != "http" || u.Host == "":
		return nil, errors.New("want an https://, http:// or file:// URL, direct or off")
	}
	u.User = nil
	p.url, p.secretPath = u, u.Path
	return p, nil
}

// walk asks the proxies in turn until one replies, and collects the answers of
// the others. The list is exhausted if the last one, too, lets the search move on.
func (r *route) walk(ask func(int, *proxy) (reply, error)) (got reply, answers []error, exhausted bool) {
	for i, p := range r.proxies {
		got, err := ask(i, p)
		if err == nil {
			got.origin = p.name
			return got, nil, false
		}
		answers = append(answers, fmt.Errorf("%s: %w", p.name, err))
		if !p.anyFailure && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errOffline) {
			return reply{}, answers, false
		}
	}
	return reply{}, answers, true
}
