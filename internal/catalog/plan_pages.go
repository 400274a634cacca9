package catalog

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/serac-catalog/serac/internal/store"
)

// planChunkBytes fits an item, and costs half of what a partition may write in a second.
const planChunkBytes = 250 << 10

// planChunk is a part of a gzipped page.
type planChunk struct {
	Content []byte `dynamodbav:"content"`
	Expires int64  `dynamodbav:"expires"`
}

// planPagePartition gives each page its own, so that a large plan is not throttled as one.
func (c *Call) planPagePartition(id string, page int) string {
	return c.planKey(id).Partition + "#" + strconv.Itoa(page)
}

func planTasks(id string, pages int) (tasks []string) {
	for page := 1; page < pages; page++ {
		tasks = append(tasks, id+"."+strconv.Itoa(page))
	}
	return tasks
}

// FetchPlanTask returns a page of a completed plan, as often as it is asked for.
func (c *Call) FetchPlanTask(ctx context.Context, table Ident, task string) ([]byte, error) {
	id, number, _ := strings.Cut(task, ".")
	plan, _, err := c.ownPlan(ctx, table, id)
	if err != nil {
		return nil, err
	}
	page, err := strconv.Atoi(number)
	if err != nil || plan == nil || plan.Status != PlanCompleted || page < 1 || page >= plan.Pages {
		return nil, refuse(NoSuchPlanTask, "Plan task does not exist: %.80q. Its plan may have been cancelled, or be older than %.0f minutes", task, PlanLifetime.Minutes())
	}
	return c.readPlanPage(ctx, id, page)
}

func (c *Call) writePlanPage(ctx context.Context, id string, page int, content []byte, expires int64) error {
	for i, chunk := range slices.Collect(slices.Chunk(gzipped(content), planChunkBytes)) {
		key := store.Key{Partition: c.planPagePartition(id, page), Sort: fmt.Sprintf("%03d", i)}
		if err := c.putPlanItem(ctx, key, planChunk{chunk, expires}); err != nil {
			return fmt.Errorf("keep page %d of the plan %s: %w", page, id, err)
		}
	}
	return nil
}

// readPlanPage fails on a page with a chunk missing, since gzip ends with a checksum.
func (c *Call) readPlanPage(ctx context.Context, id string, page int) (content []byte, err error) {
	chunks, err := list(ctx, c.Catalog, store.Query{Partition: c.planPagePartition(id, page)}, PageRequest{},
		func(chunk planChunk) (io.Reader, bool) { return bytes.NewReader(chunk.Content), true })
	if err != nil {
		return nil, err
	}
	r, err := gzip.NewReader(io.MultiReader(chunks.Entries...))
	if err == nil {
		content, err = io.ReadAll(r)
	}
	if err != nil {
		return nil, fmt.Errorf("read page %d of the plan %s: %w", page, id, err)
	}
	return content, nil
}
