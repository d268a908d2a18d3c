package remote

import (
	"cmp"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/moddiff/moddiff/gitsrc/internal/config"
	"github.com/moddiff/moddiff/internal/web"
)

// cookieJar returns the cookies of http.cookieFile, or nil if that is not set. As
// for git, a file that cannot be read has none. The file is never written.
func cookieJar(u *url.URL, s Settings) http.CookieJar {
	names := s.Config.HTTP("cookiefile", u)
	if names == nil {
		return nil
	}
	name := s.Env.ExpandHome(config.Last(names))
	if !filepath.IsAbs(name) {
		name = filepath.Join(s.Dir, name)
	}
	data, _ := web.ReadFile(name, web.MaxBody)
	jar, _ := cookiejar.New(nil) // it never fails
	for line := range strings.Lines(string(data)) {
		if host, cookie := parseCookie(strings.TrimRight(line, "\r\n")); cookie != nil && host != "" {
			jar.SetCookies(&url.URL{Scheme: "https", Host: strings.TrimPrefix(host, ".")}, []*http.Cookie{cookie})
		}
	}
	return jar
}

// parseCookie reads a Set-Cookie header, or a line of Netscape's format: the
// host, whether its subdomains match, path, secure, expiry, name and value.
func parseCookie(line string) (host string, cookie *http.Cookie) {
	if name, value, _ := strings.Cut(line, ":"); strings.EqualFold(name, "Set-Cookie") {
		cookie, _ = http.ParseSetCookie(value)
		if cookie != nil {
			host = cookie.Domain
		}
		return host, cookie
	}
	f := append(strings.Split(strings.TrimPrefix(line, "#HttpOnly_"), "\t"), "") // the value may be left out
	if len(f) < 7 || strings.HasPrefix(f[0], "#") {
		return "", nil
	}
	cookie, _ = http.ParseSetCookie(f[5] + "=" + f[6])
	if cookie == nil {
		return "", nil
	}
	cookie.Path = cmp.Or(f[2], "/")
	cookie.Secure = strings.EqualFold(f[3], "TRUE")
	if strings.EqualFold(f[1], "TRUE") {
		cookie.Domain = f[0]
	}
	if seconds, _ := strconv.ParseInt(f[4], 10, 64); seconds != 0 {
		cookie.Expires = time.Unix(seconds, 0)
	}
	return f[0], cookie
}
