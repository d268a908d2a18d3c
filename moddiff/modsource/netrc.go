package modsource

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moddiff/moddiff/internal/environ"
)

// addLogins gives each HTTPS proxy that has no user in its URL the one from netrc.
func addLogins(proxies []*proxy, env []string) {
	data, _ := os.ReadFile(netrcFile(env))
	logins := parseNetrc(string(data))
	for _, p := range proxies {
		if p.url != nil && p.url.Scheme == "https" && p.user == nil {
			p.user = loginFor(logins, p.url)
		}
	}
}

func netrcFile(env []string) string {
	home := environ.Home(env)
	if file := environ.Get(env, "NETRC"); file != "" || home == "" {
		return file
	}
	if runtime.GOOS == "windows" {
		file := filepath.Join(home, "_netrc")
		if _, err := os.Stat(file); err == nil {
			return file
		}
	}
	return filepath.Join(home, ".netrc")
}

// loginFor prefers the longest machine name. The go command lets one hold a
// port and a path; other programs know the bare host.
func loginFor(logins map[string]*url.Userinfo, u *url.URL) *url.Userinfo {
	for name := strings.ToLower(u.Host + u.Path); name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
		if user := logins[name]; user != nil {
			return user
		}
	}
	return logins[strings.ToLower(u.Hostname())]
}

// parseNetrc returns the first complete entry for each machine. As for the go
// command, "default" ends the file: its password is not for every proxy.
func parseNetrc(data string) map[string]*url.Userinfo {
	logins := map[string]*url.Userinfo{}
	var keyword, machine, login, password string
	inMacro := false
	for line := range strings.Lines(strings.TrimPrefix(data, "\ufeff")) {
		words := strings.Fields(line)
		if inMacro {
			inMacro = len(words) > 0
			continue
		}
		for _, word := range words {
			if keyword == "" {
				if word == "default" {
					return logins
				}
				if strings.HasPrefix(word, "#") {
					break
				}
				switch word {
				case "machine", "login", "password", "account", "macdef":
					keyword = word
				}
				continue
			}
			switch keyword {
			case "machine":
				machine = strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(word, "https://"), "/"))
				login, password = "", ""
			case "login":
				login = word
			case "password":
				password = word
			case "macdef":
				inMacro = true
			}
			keyword = ""
			if machine != "" && login != "" && password != "" && logins[machine] == nil {
				logins[machine] = url.UserPassword(login, password)
			}
		}
	}
	return logins
}
