package remote

import (
	"fmt"
	"net/url"
)

func openServer(u *url.URL, _ Settings) (Remote, error) {
	return nil, fmt.Errorf("the scheme %q is not supported", u.Scheme)
}
