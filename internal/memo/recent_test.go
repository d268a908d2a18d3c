package memo

import "testing"

func TestRecentForgetsWhatWasNotAskedFor(t *testing.T) {
	var recent Recent[int, int]
	loads := map[int]int{}
	get := func(key int) {
		got, err := recent.Get(t.Context(), key, func() (int, error) {
			loads[key]++
			return -key, nil
		})
		if got != -key || err != nil {
			t.Fatalf("Get(%d) = %d, %v", key, got, err)
		}
	}
	for key := range 2 * mostRecent {
		get(key)
		get(0)
	}
	get(1)
	if loads[0] != 1 || loads[1] != 2 {
		t.Errorf("the key in use was loaded %d times and an old one %d, want 1 and 2", loads[0], loads[1])
	}
}
