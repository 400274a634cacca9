package api

// Identifier is a table's or view's name.
type Identifier struct {
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

// CreateNamespace is Iceberg's CreateNamespaceRequest.
type CreateNamespace struct {
	Namespace  []string   `json:"namespace"`
	Properties Properties `json:"properties"`
}

// Register gives a name to a table's or view's metadata file. Only a table can be overwritten.
type Register struct {
	Name             string `json:"name"`
	MetadataLocation string `json:"metadata-location"`
	Overwrite        bool   `json:"overwrite,omitzero"`
}

// Rename is Iceberg's RenameTableRequest, which serves for views too.
type Rename struct {
	Source      *Identifier `json:"source"`
	Destination *Identifier `json:"destination"`
}

// Rollback commits a table's earlier state as its next version.
type Rollback struct {
	To              *int64 `json:"to-version"`
	From            int64  `json:"from-version,omitzero"`
	DropDamagedRefs bool   `json:"drop-damaged-refs"`
	DryRun          bool   `json:"dry-run"`
}

// Undrop restores a dropped table or view, under its old name unless another is given.
type Undrop struct {
	EntityID      string   `json:"entity-id"`
	Namespace     []string `json:"namespace,omitempty"`
	Name          string   `json:"name,omitempty"`
	SkipFileCheck bool     `json:"skip-file-check"`
}

// FeedPage is a page of a warehouse's events. E is event.Event, which this package cannot import.
type FeedPage[E any] struct {
	Events []E    `json:"events"`
	Cursor string `json:"cursor"`
	More   bool   `json:"more"`
}

// DroppedPage is a page of what can be restored. E is dropped.Entry.
type DroppedPage[E any] struct {
	Dropped     []E     `json:"dropped"`
	Next        *string `json:"next-page-token"`
	RetentionMS int64   `json:"drop-retention-ms"`
}
