package bootstrap

// Result is what a stack needs to know of its bootstrap.
type Result struct {
	// SecretsProvider is the awskms:// URL of the stack's key.
	SecretsProvider string   `json:"secretsProvider"`
	PreviewRoleARN  string   `json:"previewRoleArn,omitempty"`
	DeployRoleARN   string   `json:"deployRoleArn,omitempty"`
	Changes         []Change `json:"changes"`
}

// Action is what a run did to one thing.
type Action string

// The actions of a Change.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Unchanged Action = "unchanged"
)

// Change says what a run did to one resource or to one of its settings.
type Change struct {
	Action Action `json:"action"`
	// Kind is a few words, such as "bucket" or "bucket versioning".
	Kind string `json:"kind"`
	Name string `json:"name"`
}
