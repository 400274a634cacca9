package api

import "time"

// RequestMaintenance asks for a run of some jobs, or of those that the table's policy switches on.
type RequestMaintenance struct {
	Jobs   []string `json:"jobs,omitempty"`
	DryRun bool     `json:"dry-run"`
}

// Runner says who runs maintenance. It is empty if this server does, or its stack.
type Runner string

const (
	// RunnerElsewhere is for a server that runs none, and cannot know whether another on its DynamoDB table does.
	RunnerElsewhere Runner = "elsewhere"
	// RunnerNone is for one that runs none, and whose state no other can open.
	RunnerNone Runner = "none"
)

// Maintenance is a table's effective policy, where its schedule stands, and its health.
type Maintenance struct {
	Policy  map[string]string `json:"policy"`
	Paused  bool              `json:"paused"`
	Running bool              `json:"running"`
	Runner  Runner            `json:"runner,omitzero"`
	NextRun time.Time         `json:"next-run-at,omitzero"`
	// FilesStay says why none of the table's files may be deleted.
	FilesStay string `json:"files-stay,omitzero"`
	// Ignored are the switches that came with the table's metadata file, and do nothing until they are set here.
	Ignored  []string  `json:"ignored-switches,omitempty"`
	Troubles []Trouble `json:"troubles"`
	Health   []Finding `json:"health"`
}

// Trouble is a job whose last run failed, or skipped the table.
type Trouble struct {
	Job      string    `json:"job"`
	Skipped  string    `json:"skipped,omitzero"`
	Error    string    `json:"error,omitzero"`
	Failures int       `json:"failures"`
	Retry    time.Time `json:"retry-at,omitzero"`
}

// Finding is the result of one check of a table's health.
type Finding struct {
	Check string `json:"check"`
	// Status is ok, attention or unknown.
	Status string `json:"status"`
	Text   string `json:"text"`
	// Job is the one that helps, and Enabled says whether the policy has it on.
	Job     string `json:"job"`
	Enabled bool   `json:"enabled"`
	// Obstacle says why the job could not help.
	Obstacle string `json:"obstacle,omitzero"`
	// Advice says what to do, where one run of the job is not the cure.
	Advice string `json:"advice,omitzero"`
	// WaitsFor says what a scheduled run waits for, and WaitsUntil for how long. A requested one does not wait.
	WaitsFor   string    `json:"waits-for,omitzero"`
	WaitsUntil time.Time `json:"waits-until,omitzero"`
}
