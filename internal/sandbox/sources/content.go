package sources

// Content is what one stack needs served.
type Content struct {
	Charts []Chart `json:"charts,omitempty"`
	// ChartDir is the folder that KEELSON_CHARTS names, or empty.
	ChartDir string `json:"chartDir,omitempty"`
	// ProjectDir is the folder that becomes the root of the Git repository. Empty publishes charts only.
	ProjectDir string `json:"projectDir,omitempty"`
	// Folder leads from there to the project, if that is in a subfolder. Beyond it, only files that Git tracks are served.
	Folder string `json:"folder,omitempty"`
	// Revisions are the Git revisions that the stack refers to: branches, tags, HEAD or full commit ids.
	Revisions []string `json:"revisions,omitempty"`
}

// Chart is what an add-on declares about its chart, which is enough to make a stand-in.
type Chart struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	CRDs    []CRD  `json:"crds,omitempty"`
	// CRDSwitch is the dotted values path of the boolean that renders the chart's templated CRDs,
	// such as "crds.enabled". It is empty when the chart keeps them in crds/.
	CRDSwitch string `json:"crdSwitch,omitempty"`
	// CRDsTemplated marks a chart that has its CRDs in templates/ with no switch, as karpenter-crd does.
	CRDsTemplated bool `json:"crdsTemplated,omitempty"`
}

// CRD is a kind that a chart provides. The first of Versions is the stored one.
type CRD struct {
	Group      string   `json:"group"`
	Kind       string   `json:"kind"`
	Plural     string   `json:"plural"`
	Versions   []string `json:"versions"`
	Namespaced bool     `json:"namespaced,omitempty"`
}

// Published says where the content is served.
type Published struct {
	// ChartsURL is a classic Helm repository that holds every chart of the content. Helm and Argo CD cache
	// by URL, name and version, so what is served under those never changes: content in which a chart differs
	// from the one published before, such as a real chart after its stand-in, gets another URL.
	// Helm then upgrades the release, which fails if the real chart's Deployment has the stand-in's name and
	// another selector. Changing KEELSON_CHARTS is therefore safest after `keelson sandbox down`.
	ChartsURL string `json:"chartsURL"`
	// GitURL is the project's repository.
	GitURL string `json:"gitURL"`
	// StandIns are the names, sorted, of the charts in the content that are not the real ones.
	StandIns []string `json:"standIns,omitempty"`
}
