package argo

import "encoding/json"

// Source is where an Application's objects come from. Two are equal if all of their fields are. To compare one that
// Argo CD has written with one that Keelson asks for, compare their Settings.
type Source struct {
	Settings
	whole verbatim
}

// Settings holds every field of a source that Keelson sets.
type Settings struct {
	RepoURL, Chart, Path, TargetRevision string
	Helm                                 struct {
		ReleaseName, Values string
		ValueFiles          verbatim
	}
	Kustomize struct{ Images, CommonAnnotations verbatim }
}

// UnmarshalJSON keeps the whole source beside its Settings.
func (s *Source) UnmarshalJSON(encoded []byte) error {
	s.whole = verbatim(encoded)
	return json.Unmarshal(encoded, &s.Settings)
}

// JSON returns the source as it was read.
func (s Source) JSON() json.RawMessage { return json.RawMessage(s.whole) }

// verbatim keeps a list or a map as its JSON, which can be compared, since package kube always writes it alike.
type verbatim string

func (v *verbatim) UnmarshalJSON(encoded []byte) error {
	*v = verbatim(encoded)
	return nil
}
