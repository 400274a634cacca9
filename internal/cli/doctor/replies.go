package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/api/client"
)

const (
	// One piece fits Lambda's 6 MiB as a request in base64, and two do not as a plain reply.
	pieceBytes = 7 << 19
	// latencySamples is enough for a median that leaves out a cold start.
	latencySamples = 5
)

func (e *exam) largeReply(ctx context.Context, name string) (string, error) {
	piece := strings.Repeat("serac-ü", pieceBytes/len("serac-ü"))
	var size float64
	for _, key := range []string{"first", "second"} {
		if _, err := e.commit(ctx, name, nil, setProperty(key, piece)); err != nil {
			return "", fmt.Errorf("commit the %s 3.5 MiB: %w", key, err)
		}
		reply, err := e.Client.Send(ctx, http.MethodGet, e.tablePath(name), nil, nil)
		if err != nil {
			return "", err
		}
		var loaded table
		if json.Unmarshal(reply.Body, &loaded) != nil || loaded.Metadata.Properties[key] != piece {
			return "", fmt.Errorf("a reply of %d bytes is damaged: it begins %.20q", len(reply.Body), reply.Body)
		}
		size = float64(len(reply.Body)) / (1 << 20)
		if !reply.Gzipped {
			return "", limit(fmt.Sprintf("%.1f MiB arrives whole but not gzipped; behind Lambda, 6 MiB is then the most", size))
		}
	}
	return fmt.Sprintf("%.1f MiB arrives whole, gzipped", size), nil
}

func (e *exam) latency(ctx context.Context, name string) (string, error) {
	var commits, loads []time.Duration
	for i := range latencySamples {
		start := time.Now()
		committed, err := e.commit(ctx, name, nil, setProperty("sample", fmt.Sprint(i)))
		if err != nil {
			return "", err
		}
		between := time.Now()
		loaded, err := e.load(ctx, name)
		if err != nil {
			return "", err
		}
		if loaded.Location != committed.Location {
			return "", fmt.Errorf("a load after the commit of %s gave %s: something caches replies", committed.Location, loaded.Location)
		}
		commits, loads = append(commits, between.Sub(start)), append(loads, time.Since(between))
	}
	return fmt.Sprintf("a commit takes %v and a load %v from here (medians of %d)", median(commits), median(loads), latencySamples), nil
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return samples[len(samples)/2].Round(100 * time.Microsecond)
}

// emptyReplies tries the two routes that can be streamed and yet answer without a body.
func (e *exam) emptyReplies(ctx context.Context, name string) (string, error) {
	change := object{
		"identifier":   object{"namespace": e.namespace(), "name": name},
		"requirements": []object{}, "updates": []object{setProperty("by", "transaction")},
	}
	if err := e.do(ctx, http.MethodPost, "/v1/{prefix}/transactions/commit", object{"table-changes": []object{change}}, nil); err != nil {
		return "", fmt.Errorf("a transaction: %w", err)
	}
	loaded, err := e.Client.Send(ctx, http.MethodGet, e.tablePath(name), nil, nil)
	if err != nil {
		return "", err
	}
	_, err = e.Client.With("If-None-Match", loaded.Header.Get("ETag")).Send(ctx, http.MethodGet, e.tablePath(name), nil, nil)
	switch {
	case err == nil:
		return "", errors.New("an unchanged table was sent again: its ETag or If-None-Match is lost on the way")
	case client.StatusOf(err) != http.StatusNotModified:
		return "", fmt.Errorf("a load of an unchanged table: %w", err)
	}
	return "a transaction's 204 and an unchanged table's 304 arrive", nil
}
