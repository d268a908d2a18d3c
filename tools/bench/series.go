package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// A series is the samples of one program in one case, in the order of the rounds.
type series []sample

// quartiles returns the first, second and third, by nearest rank.
func quartiles(values []float64) (low, median, high float64) {
	sorted := slices.Sorted(slices.Values(values))
	at := func(q float64) float64 { return sorted[int(math.Round(q*float64(len(sorted)-1)))] }
	return at(0.25), at(0.5), at(0.75)
}

func (s series) seconds() []float64 {
	values := make([]float64, len(s))
	for i, sample := range s {
		values[i] = sample.Time.Seconds()
	}
	return values
}

func (s series) median() float64 {
	_, median, _ := quartiles(s.seconds())
	return median
}

// time returns the median and the range of the middle half.
func (s series) time() string {
	low, median, high := quartiles(s.seconds())
	const ms = float64(time.Second / time.Millisecond)
	switch {
	case median >= 1:
		return fmt.Sprintf("%.2f s (%.2f–%.2f)", median, low, high)
	case median >= 0.1:
		return fmt.Sprintf("%.0f ms (%.0f–%.0f)", median*ms, low*ms, high*ms)
	default:
		return fmt.Sprintf("%.1f ms (%.1f–%.1f)", median*ms, low*ms, high*ms)
	}
}

// megabytes returns the highest peak of any round.
func (s series) megabytes() float64 {
	var peak int64
	for _, sample := range s {
		peak = max(peak, sample.Memory)
	}
	return float64(peak) / 1e6
}

func (s series) memory() string {
	if s.megabytes() == 0 {
		return "not measured"
	}
	return fmt.Sprintf("%.1f MB", s.megabytes())
}

// ratio returns the ratio of the medians, and the middle half of the rounds' own ratios.
func ratio(slow, fast series) string {
	ratios := slow.seconds()
	for i := range ratios {
		ratios[i] /= fast[i].Time.Seconds()
	}
	low, _, high := quartiles(ratios)
	return fmt.Sprintf("%.1f× (%.1f–%.1f)", slow.median()/fast.median(), low, high)
}

// interleave runs each contender once a round, so that noise falls on all alike.
func interleave(rounds int, contenders ...func() (sample, error)) ([]series, error) {
	results := make([]series, len(contenders))
	for range rounds {
		for i, run := range contenders {
			s, err := run()
			if err != nil {
				return nil, err
			}
			results[i] = append(results[i], s)
		}
	}
	return results, nil
}
