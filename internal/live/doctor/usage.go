package doctor

import (
	"context"
	"fmt"
	"sync"

	"github.com/keelson-platform/keelson/internal/client/awscli"
)

// Usage measures the quotas that new nodes draw on, each once. It is safe for concurrent use.
type Usage struct {
	Region string
	// measured holds a function that returns the Room, by quota.
	measured sync.Map
}

// Room is how much of a quota is in use.
type Room struct {
	Unit string

	quota       quota
	region      string
	used, limit int
	// scale is how many units make one of the quota's own.
	scale int
}

// Name names the quota.
func (r Room) Name() string { return "quota of " + r.quota.name }

// Free returns how many units are left.
func (r Room) Free() int { return max(0, r.limit*r.scale-r.used) }

// Raise says how to get that many more.
func (r Room) Raise(more int) string {
	return r.quota.raise(r.region, (r.used+r.Free()+more+r.scale-1)/r.scale)
}

func (u *Usage) measure(ctx context.Context, room Room, used func() (int, error)) (Room, error) {
	measure, _ := u.measured.LoadOrStore(room.quota, sync.OnceValues(func() (_ Room, err error) {
		room.region = u.Region
		if room.used, err = used(); err == nil {
			room.limit, err = room.quota.limit(ctx, u.Region)
		}
		return room, err
	}))
	return measure.(func() (Room, error))()
}

// Processors returns the room in the quota that an instance type counts against, and the type's vCPUs.
func (u *Usage) Processors(ctx context.Context, instanceType string, spot bool) (room Room, each int, err error) {
	q := processorQuota(instanceType, spot)
	if q.code == "" {
		return room, 0, fmt.Errorf("the quota of %s is not known to Keelson", q.name)
	}
	if each, err = processorsOfType(ctx, u.Region, instanceType); err != nil {
		return room, 0, err
	}
	room, err = u.measure(ctx, Room{Unit: "vCPUs", quota: q, scale: 1}, func() (int, error) {
		used, _, err := runningProcessors(ctx, u.Region, q, nil)
		return used, err
	})
	return room, each, err
}

// storageQuotas are in TiB.
var storageQuotas = map[string]string{"gp2": "L-D18FCD1D", "gp3": "L-7A658B76"}

// Storage returns the room for volumes of the type gp2 or gp3.
func (u *Usage) Storage(ctx context.Context, volumeType string) (Room, error) {
	q := quota{volumeType + " storage", "ebs", storageQuotas[volumeType]}
	return u.measure(ctx, Room{Unit: "GiB", quota: q, scale: 1024}, func() (used int, err error) {
		err = awscli.Call(ctx, u.Region, "ec2 describe-volumes --filters Name=volume-type,Values="+volumeType+" --query sum(Volumes[].Size)", nil, &used)
		return used, err
	})
}
