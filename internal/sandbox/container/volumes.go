package container

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/keelson-platform/keelson/internal/sandbox/kubelet"
)

// files holds the contents of a root folder by absolute path. A folder has nil.
type files map[string][]byte

// mounted returns what a container finds in its volumes now. A volume of any other kind is an empty folder.
func (r *resolver) mounted(ctx context.Context, pod kubelet.Pod, container kubelet.Container, token string) (files, error) {
	all := files{}
	for _, mount := range container.VolumeMounts {
		content := files{}
		if i := slices.IndexFunc(pod.Spec.Volumes, func(v kubelet.Volume) bool { return v.Name == mount.Name }); i >= 0 {
			for _, source := range append(pod.Spec.Volumes[i].Projected.Sources, pod.Spec.Volumes[i].VolumeSource) {
				part, err := r.project(ctx, pod, container, source, token)
				if err != nil {
					return nil, fmt.Errorf("volume %s: %w", mount.Name, err)
				}
				maps.Copy(content, part)
			}
		}
		at := path.Join("/", mount.MountPath)
		if mount.SubPath != "" {
			all[at] = content[mount.SubPath]
			continue
		}
		all[at] = nil
		for name, data := range content {
			all[path.Join(at, name)] = data
		}
	}
	return all, nil
}

// project returns the files of one source, by their paths in the volume.
func (r *resolver) project(ctx context.Context, pod kubelet.Pod, container kubelet.Container, source kubelet.VolumeSource, token string) (files, error) {
	content := files{}
	for _, item := range source.DownwardAPI.Items {
		value, _ := downward(pod, container, item.Downward)
		content[item.Path] = []byte(value)
	}
	if source.ServiceAccountToken.Path != "" {
		content[source.ServiceAccountToken.Path] = []byte(token)
	}
	if source.ConfigMap == nil && source.Secret == nil {
		return content, nil
	}
	ref, data, err := r.read(ctx, source.ConfigMap, source.Secret)
	if err != nil {
		return nil, err
	}
	if len(ref.Items) == 0 {
		return data, nil
	}
	for _, item := range ref.Items {
		if value, ok := data[item.Key]; ok {
			content[item.Path] = value
		} else if !ref.Optional {
			return nil, fmt.Errorf("%s has no key %s", ref.ObjectName(), item.Key)
		}
	}
	return content, nil
}

// write brings a root folder from what it was given before to f. A program never reads half of a file.
func (f files) write(dir string, before files) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for name := range before {
		if _, stays := f[name]; !stays {
			err = errors.Join(err, root.RemoveAll("."+name))
		}
	}
	for name, data := range f {
		if old, written := before[name]; written && bytes.Equal(old, data) {
			continue
		}
		if name = "." + name; data == nil {
			err = errors.Join(err, root.MkdirAll(name, 0o700))
			continue
		}
		const draft = ".new"
		err = errors.Join(err, root.MkdirAll(path.Dir(name), 0o700), root.WriteFile(draft, data, 0o600), root.Rename(draft, name))
	}
	return err
}
