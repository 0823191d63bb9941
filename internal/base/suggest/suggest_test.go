package suggest

import "testing"

func TestClosestOffersOnlyNearMisses(t *testing.T) {
	known := []string{
		"publicCidrs", "version", "labels", "id", "maxSize", "aws-ebs-csi-driver", "aws-load-balancer-controller", "arm64", "shop-eu", "prod",
		"disposableCRDs", "environment", "external-dns", "natPerZone", "minAvailable", "shop-1",
	}
	for typed, want := range map[string]string{
		"public_cidrs": "publicCidrs", "vesrion": "version", "label": "labels", "prd": "prod", "maxSzie": "maxSize", "mxSize": "maxSize",
		"aws-loadbalancer-controler": "aws-load-balancer-controller", "aws-ebs-csi-drivr": "aws-ebs-csi-driver", "disposableCrd": "disposableCRDs",
		"enviromet": "environment", "externaldsn": "external-dns", "natPerZones": "natPerZone",

		"flavour": "", "ab": "", "": "", "minSize": "", "minsize": "", "aws-efs-csi-driver": "", "aws-fsx-csi-driver": "", "amd64": "",
		"shop-us": "", "shop-2": "", "maxAvailable": "", "internal-dns": "", "region": "", "pool": "",
	} {
		if got, ok := Closest(typed, known); got != want || ok != (want != "") {
			t.Errorf("Closest(%q) = %q, %v; want %q", typed, got, ok, want)
		}
	}
}
