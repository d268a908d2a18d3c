package text

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// An Explanation is an error's message in its parts. As a whole it reads:
//
//	the summary, which stands alone
//	  a detail
//	  another detail
//	The advice.
type Explanation struct {
	Summary string
	Details []string
	Advice  []string
}

// An Explainer is an error that has details or advice.
type Explainer interface {
	error
	Explain() Explanation
}

// Explain returns the parts of an error's message. That of an error which is no [Explainer] is all summary.
// So wrap an error with [Errorf], which keeps its parts apart, and not with [fmt.Errorf].
func Explain(err error) Explanation {
	switch e := err.(type) { //nolint:errorlint // what wraps an error adds words of its own
	case Explainer:
		return e.Explain()
	case interface{ Unwrap() []error }:
		if joined := e.Unwrap(); len(joined) == 1 { // as from errors.Join(err, nil)
			return Explain(joined[0])
		}
	}
	return Explanation{Summary: err.Error()}
}

// Summary returns an error's [Message] without the details and the advice.
func Summary(err error) string { return quotePaths(Explain(err).Summary, err) }

// Message returns an error's text, with the path of a [fs.PathError] written by [Name].
func Message(err error) string { return quotePaths(err.Error(), err) }

// quotePaths mends what package fs wrote, which has a path as it is.
func quotePaths(message string, err error) string {
	for {
		failed, ok := errors.AsType[*fs.PathError](err)
		if !ok {
			return message
		}
		message = strings.ReplaceAll(message, failed.Path, Name(failed.Path))
		err = failed.Err
	}
}

// String returns the whole message.
func (x Explanation) String() string {
	lines := []string{x.Summary}
	for _, detail := range x.Details {
		for line := range strings.SplitSeq(detail, "\n") {
			lines = append(lines, "  "+line)
		}
	}
	return strings.Join(append(lines, x.Advice...), "\n")
}

// Causes returns an error as the details of another: one for each that [Join] joined, or else one.
func Causes(err error) []string {
	joined, ok := err.(*joinedError) //nolint:errorlint // as in Explain
	if !ok {
		return []string{Message(err)}
	}
	var causes []string
	for _, cause := range joined.causes {
		causes = append(causes, Causes(cause)...)
	}
	return causes
}

// Join is [errors.Join] for errors that are the [Causes] of another.
func Join(causes ...error) error {
	causes = slices.DeleteFunc(slices.Clone(causes), func(err error) bool { return err == nil })
	if len(causes) == 0 {
		return nil
	}
	return &joinedError{causes}
}

type joinedError struct{ causes []error }

func (e *joinedError) Error() string   { return errors.Join(e.causes...).Error() }
func (e *joinedError) Unwrap() []error { return e.causes }

// An Error is what [Errorf] returns, and may be given details and advice.
type Error struct {
	formatted error // by fmt.Errorf, so it has the whole text of each error that it wraps
	format    string
	args      []any
	cause     error // or nil
	details   []string
	advice    []string
}

// Errorf is [fmt.Errorf] for a summary, whose arguments may be from a repository, a zip or a server:
// they cannot break a line. An argument that is an error keeps its own details and advice.
func Errorf(format string, args ...any) *Error {
	args = escapeAll(args)
	return &Error{formatted: fmt.Errorf(format, args...), format: format, args: args}
}

// Detail adds details to e, and returns it.
func (e *Error) Detail(details ...string) *Error {
	e.details = append(e.details, details...)
	return e
}

// Because wraps an error whose [Causes] are details of e, and returns e.
func (e *Error) Because(cause error) *Error {
	e.cause = cause
	return e.Detail(Causes(cause)...)
}

// Advise adds a line of advice to e, and returns it. The arguments are as for [Errorf].
func (e *Error) Advise(format string, args ...any) *Error {
	e.advice = append(e.advice, fmt.Sprintf(format, escapeAll(args)...))
	return e
}

func (e *Error) Error() string {
	return Explanation{Summary: e.formatted.Error(), Details: e.details, Advice: e.advice}.String()
}

func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.formatted}
	}
	return []error{e.formatted, e.cause}
}

// Explain returns the parts of the message, with those of the errors that it wraps.
func (e *Error) Explain() Explanation {
	var x Explanation
	args := slices.Clone(e.args)
	for i, arg := range args {
		if wrapped, ok := arg.(error); ok {
			inner := Explain(wrapped)
			args[i] = errors.New(inner.Summary)
			x.Details = append(x.Details, inner.Details...)
			x.Advice = append(x.Advice, inner.Advice...)
		}
	}
	x.Summary = fmt.Errorf(e.format, args...).Error()
	x.Details = append(x.Details, e.details...)
	x.Advice = append(x.Advice, e.advice...)
	return x
}

func escapeAll(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		switch arg := arg.(type) {
		case error:
		case string:
			args[i] = escaped(arg)
		case fmt.Stringer:
			args[i] = escaped(arg.String())
		}
	}
	return args
}

// An escaped string prints as one line.
type escaped string

func (s escaped) Format(f fmt.State, verb rune) {
	fmt.Fprint(f, Line(fmt.Sprintf(fmt.FormatString(f, verb), string(s))))
}

// OneLine wraps an error of a library, which may repeat its input, so that its text is one line.
func OneLine(err error) error { return oneLine{err} }

type oneLine struct{ error }

func (e oneLine) Error() string { return Line(e.error.Error()) }
func (e oneLine) Unwrap() error { return e.error }

// WithoutPath returns the cause in a [fs.PathError], for a message that names the file itself.
func WithoutPath(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
