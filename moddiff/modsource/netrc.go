package modsource

import "github.com/moddiff/moddiff/internal/netrc"

// addLogins gives each HTTPS proxy that has no user in its URL the one from netrc.
func addLogins(proxies []*proxy, env []string) {
	logins := netrc.Read(env)
	for _, p := range proxies {
		if p.url != nil && p.url.Scheme == "https" && p.user == nil {
			p.user = logins.For(p.url)
		}
	}
}
