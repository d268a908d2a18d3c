// Package netrc reads the logins in a user's netrc file, for module proxies and git servers.
package netrc

import (
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/moddiff/moddiff/internal/environ"
	"github.com/moddiff/moddiff/internal/textfile"
)

// Logins are the users and passwords of machines.
type Logins map[string]*url.Userinfo

// Read returns the logins of the user with an environment. A file that cannot be read has none.
func Read(env []string) Logins {
	data, _ := os.ReadFile(fileName(env))
	return parse(string(data))
}

func fileName(env []string) string {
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

// For returns the login of the longest machine name that fits u, or nil. The go
// command lets a name hold a port and a path; other programs know the bare host.
func (logins Logins) For(u *url.URL) *url.Userinfo {
	for name := strings.ToLower(u.Host + u.Path); name != ""; name = name[:max(strings.LastIndexByte(name, '/'), 0)] {
		if user := logins[name]; user != nil {
			return user
		}
	}
	return logins[strings.ToLower(u.Hostname())]
}

// parse returns the first complete entry for each machine. As for the go
// command, "default" ends the file: its password is not for every server.
func parse(data string) Logins {
	logins := Logins{}
	var keyword, machine, login, password string
	inMacro := false
	for line := range strings.Lines(string(textfile.Decode([]byte(data)))) {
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
