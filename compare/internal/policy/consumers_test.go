package policy

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestOnlyEveryPlaceMakesAVersionUnpublished(t *testing.T) {
	absent := fmt.Errorf("proxy: %w", fs.ErrNotExist)
	noTag := fmt.Errorf("direct: %w", errors.New("go: x.io/a@v1.9.0: invalid version: unknown revision v1.9.0"))
	noAccess := errors.New("direct: go: x.io/a@v1.9.0: invalid version: git ls-remote -q origin: exit status 128")
	for err, want := range map[error]bool{
		errors.Join(absent, absent):                          true,
		errors.Join(absent, noTag):                           true,
		errors.Join(absent, noAccess):                        false,
		errors.Join(absent, errors.New("second proxy: 503")): false,
	} {
		if isUnpublished(err) != want {
			t.Errorf("%v: want %v", err, want)
		}
	}
}
