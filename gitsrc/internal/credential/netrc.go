package credential

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/moddiff/moddiff/gitsrc/internal/process"
)

// netrcLogin returns the first complete entry for u's host in the file that git's curl reads.
// The "default" entry is passed over: its password is not for every host.
func netrcLogin(env process.Env, u *url.URL) (login Login) {
	if env.Home() == "" {
		return Login{}
	}
	data, err := os.ReadFile(filepath.Join(env.Home(), ".netrc"))
	if err != nil {
		data, _ = os.ReadFile(filepath.Join(env.Home(), "_netrc"))
	}
	ours := false
	for words := strings.Fields(string(data)); len(words) > 1 && words[0] != "default"; words = words[1:] {
		switch value := words[1]; words[0] {
		case "machine":
			ours, login = strings.EqualFold(value, u.Hostname()), Login{}
		case "login":
			login.User = value
		case "password":
			login.Password = value
		default:
			continue
		}
		if words = words[1:]; ours && login.User != "" && login.Password != "" {
			return login
		}
	}
	return Login{}
}
