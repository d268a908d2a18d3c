package moddiff

import (
	"bytes"
	"errors"
	"fmt"
	"go/version"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/moddiff/moddiff/internal/doc/span"
	"github.com/moddiff/moddiff/internal/text"
)

// newestGo is the latest language version whose directives and selection are
// known. An unknown directive is a typo up to it, and may be a feature after it.
const newestGo = "go1.26"

// parseStrictly parses a main module's go.mod, or a go.work, with parse.
func parseStrictly[F modfile.File | modfile.WorkFile](
	t *Tree, name string, parse func(string, []byte, modfile.VersionFixer) (*F, error),
) (f *F, warnings []Warning, _ error) {
	err := t.withContent(name, func(data []byte) (err error) {
		fix := refuseQueries(modfile.ModulePath(data))
		if f, err = parse(name, data, fix); err == nil {
			return nil
		}
		data, warnings = t.dropNewDirectives(name, data, err, fix)
		if len(warnings) > 0 {
			if f, err = parse(name, data, fix); err == nil {
				return nil
			}
		}
		return t.syntaxError(name, err)
	})
	return f, warnings, err
}

// A queryError reports a version that the go command would look up.
type queryError struct{ path, query string }

func (e *queryError) Error() string {
	return fmt.Sprintf("%s %s is a query, whose answer can change, and not a version", text.Name(e.path), text.Name(e.query))
}

// refuseQueries keeps modfile from reading v1.1 as v1.1.0, where the go command
// takes the latest v1.1.x. Versions of self are retractions, which do not count.
func refuseQueries(self string) modfile.VersionFixer {
	return func(path, v string) (string, error) {
		if path == self && module.CanonicalVersion(v) != "" {
			return module.CanonicalVersion(v), nil
		}
		if v == "" || module.CanonicalVersion(v) != v {
			return "", &queryError{path, v}
		}
		if _, major, ok := module.SplitPathVersion(path); ok {
			return v, module.CheckPathMajor(v, major)
		}
		return "", fmt.Errorf("malformed module path %q", path)
	}
}

// dropNewDirectives blanks the directives that parseErr calls unknown, if the
// go line is newer than any known. Lines keep their numbers.
func (t *Tree) dropNewDirectives(name string, data []byte, parseErr error, fix modfile.VersionFixer) ([]byte, []Warning) {
	lax, err := modfile.ParseLax(name, data, fix)
	if err != nil || lax.Go == nil || version.Compare(version.Lang("go"+lax.Go.Version), newestGo) <= 0 {
		return data, nil
	}
	problems, _ := errors.AsType[modfile.ErrorList](parseErr)
	unknown := map[int]string{}
	for _, p := range problems {
		if isUnknownDirective(p.Err) {
			unknown[p.Pos.Line] = p.Err.Error()
		}
	}
	data = bytes.Clone(data)
	var warnings []Warning
	for _, stmt := range lax.Syntax.Stmt {
		start, end := stmt.Span()
		problem, ok := unknown[start.Line]
		if !ok {
			continue
		}
		for i := start.Byte; i < end.Byte; i++ {
			if data[i] != '\n' {
				data[i] = ' '
			}
		}
		warnings = append(warnings, Warning{
			Code: WarnUnknown,
			Pos:  t.position(name, start.Line),
			What: span.Format("%s; skipped, since go %s is newer than this moddiff knows",
				span.Foreign(problem), span.Version(lax.Go.Version)),
		})
	}
	return data, warnings
}

// modfile has no error values to test for.
func isUnknownDirective(err error) bool {
	return strings.HasPrefix(err.Error(), "unknown directive") || strings.HasPrefix(err.Error(), "unknown block type")
}

// syntaxError returns modfile's first error with our position and a hint.
func (t *Tree) syntaxError(name string, err error) error {
	problems, ok := errors.AsType[modfile.ErrorList](err)
	if !ok || len(problems) == 0 {
		return t.errorf(name, 0, "%w", text.OneLine(err))
	}
	first := problems[0]
	if query, ok := errors.AsType[*queryError](first.Err); ok {
		return t.errorf(name, first.Pos.Line, "%w", query).
			advise("Run go mod tidy, which writes the version that it stands for.")
	}
	line := first.Pos.Line
	first.Filename = ""
	first.Pos = modfile.Position{}
	return t.errorf(name, line, "%w", text.OneLine(&first)).
		advise("Correct that line; the go command refuses it too.")
}
