package line

import (
	"strconv"
	"time"
)

// retries is how Java and PyIceberg repeat a commit.
type retries struct {
	most                   int
	firstPause, worstPause time.Duration
}

// retriesOf reads a table's properties, with Iceberg's defaults. A value that no client could read counts as the default.
func retriesOf(properties map[string]string) retries {
	number := func(name string, usual int) int {
		n, err := strconv.ParseUint(properties["commit.retry."+name], 10, 31)
		if err != nil {
			return usual
		}
		return int(n)
	}
	return retries{
		most:       number("num-retries", 4),
		firstPause: time.Duration(number("min-wait-ms", 100)) * time.Millisecond,
		worstPause: time.Duration(number("max-wait-ms", 60_000)) * time.Millisecond,
	}
}

// pause returns how long a writer sleeps after its nth loss, before it loads the table again.
func (r retries) pause(losses int) time.Duration {
	pause := r.firstPause
	for n := 1; n < losses && pause < r.worstPause; n++ {
		pause *= 2
	}
	return min(pause, r.worstPause)
}
