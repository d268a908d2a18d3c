package remote

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moddiff/moddiff/internal/web"
)

// IsURL reports whether git takes s for a URL, of any scheme or like scp's, and not for a path.
func IsURL(s string) bool {
	colon := strings.IndexByte(s, ':')
	return colon > 0 && !strings.ContainsAny(s[:colon], `/\`) && (colon > 1 || runtime.GOOS != "windows")
}

// Redact returns an address without credentials. The user of an SSH address is none.
func Redact(address string) string {
	scheme, rest, ok := strings.Cut(address, "://")
	if !ok {
		// A URL whose scheme was forgotten looks like scp's host:path.
		first, _, _ := strings.Cut(address, "/")
		if at := strings.LastIndexByte(first, '@'); at >= 0 && strings.Contains(first[:at], ":") {
			return address[at+1:]
		}
	}
	if !ok || scheme == "file" {
		return address
	}
	authority, _, _ := strings.Cut(rest, "/")
	if user, _, _ := strings.Cut(authority, "@"); scheme == "ssh" && !strings.Contains(user, ":") {
		return address
	}
	return web.Redact(address)
}

// LocalPath returns the directory that a path or a file URL names. A relative one counts from dir.
func LocalPath(address, dir string) (string, bool) {
	name, isFile := strings.CutPrefix(address, "file://")
	if !isFile && IsURL(address) {
		return "", false
	}
	if isFile {
		if unescaped, err := url.PathUnescape(name); err == nil {
			name = unescaped
		}
		name = strings.TrimPrefix(name, "localhost")
		if len(name) > 1 && name[0] == '/' && len(filepath.VolumeName(name[1:])) == len("C:") {
			name = name[1:]
		}
	}
	name = filepath.FromSlash(name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	return name, true
}

// parseAddress reads a URL, or scp's [user@]host:path as one of scheme ssh.
func parseAddress(address string) (*url.URL, error) {
	var u *url.URL
	if strings.Contains(address, "://") {
		var err error
		if u, err = url.Parse(address); err != nil {
			return nil, errors.New("the URL is malformed") // err would quote its password
		}
		if u.Scheme == "git+ssh" || u.Scheme == "ssh+git" {
			u.Scheme = "ssh"
		}
		if (u.Scheme == "ssh" || u.Scheme == "git") && strings.HasPrefix(u.Path, "/~") {
			u.Path = u.Path[1:]
		}
	} else {
		u = parseSCP(address)
	}
	switch {
	case u.Scheme != "http" && u.Scheme != "https" && u.Scheme != "ssh" && u.Scheme != "git":
		return nil, fmt.Errorf("the scheme %q is not supported", u.Scheme)
	case u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	case strings.HasPrefix(u.Hostname(), "-") || strings.HasPrefix(u.User.Username(), "-") || strings.HasPrefix(u.Path, "-"):
		return nil, errors.New("a user, host or path that begins with \"-\" would pass for an option")
	}
	return u, nil
}

func parseSCP(address string) *url.URL {
	host, path, _ := strings.Cut(address, ":")
	if strings.HasPrefix(path, ":") && !strings.Contains(host, "[") {
		return &url.URL{Scheme: host + "::"} // a remote helper
	}
	if before, after, ok := strings.Cut(address, "]:"); ok && strings.Contains(host, "[") {
		host = before + "]"
		path = after
	}
	u := &url.URL{Scheme: "ssh", Host: host, Path: path}
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		u.User = url.User(host[:at])
		u.Host = host[at+1:]
	}
	return u
}
