package property

import "testing"

func TestEveryDefaultIsAGoodValue(t *testing.T) {
	for _, p := range all {
		if _, err := p.Text(map[string]string{p.Name: p.Default}); err != nil && p.Default != "" {
			t.Error(err)
		}
	}
}
