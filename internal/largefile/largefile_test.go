package largefile

import (
	"context"
	"testing"
)

func TestOneLargeFileAtATime(t *testing.T) {
	var g Gate
	refused, done := make(chan struct{}), make(chan struct{})
	var runs []error // the context's error after each run of the second job
	firstRunning := true
	g.Do(t.Context(), func(ctx context.Context) {
		if !Admit(ctx, Size+1) || !Admit(ctx, Size+2) {
			t.Error("the only large file was refused")
		}
		go func() {
			defer close(done)
			g.Do(t.Context(), func(ctx context.Context) {
				if !Admit(ctx, Size) {
					t.Error("a small file was refused")
				}
				admitted := Admit(ctx, Size+1)
				if admitted == firstRunning {
					t.Errorf("admitted: %t, while the first job runs: %t", admitted, firstRunning)
				}
				if runs = append(runs, ctx.Err()); len(runs) == 1 {
					close(refused)
				}
			})
		}()
		<-refused
		firstRunning = false
	})
	if <-done; len(runs) != 2 || runs[0] == nil || runs[1] != nil {
		t.Errorf("the second job's runs ended with %v, want one cancelled and one not", runs)
	}
}

func TestSmallOnly(t *testing.T) {
	ctx, cancel := SmallOnly(t.Context())
	defer cancel()
	if !Admit(ctx, Size) || ctx.Err() != nil || Admit(ctx, Size+1) || ctx.Err() == nil {
		t.Error("want a small file admitted, and a large one refused by cancelling")
	}
}
