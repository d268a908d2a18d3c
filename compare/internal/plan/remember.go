package plan

import (
	"context"

	"github.com/moddiff/moddiff/internal/memo"
)

// remembering returns a project that seldom asks p a question twice. It does not keep
// all states: each is as large as the build list, and each bump takes a few trials.
func remembering(p Project) Project {
	return Project{
		Select:   lately(p.Select),
		Load:     lately(p.Load),
		After:    p.After,
		Releases: once(p.Releases),
		GoLine:   once(p.GoLine),
	}
}

func once[Q comparable, A any](ask func(context.Context, Q) (A, error)) func(context.Context, Q) (A, error) {
	var answers memo.Map[Q, A]
	return func(ctx context.Context, question Q) (A, error) {
		return answers.Get(ctx, question, func() (A, error) { return ask(ctx, question) })
	}
}

func lately(ask func(context.Context, Bumps) (*State, error)) func(context.Context, Bumps) (*State, error) {
	var states memo.Recent[string, *State]
	return func(ctx context.Context, bumps Bumps) (*State, error) {
		return states.Get(ctx, bumps.String(), func() (*State, error) { return ask(ctx, bumps) })
	}
}
