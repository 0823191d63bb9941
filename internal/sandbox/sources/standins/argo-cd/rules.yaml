# What the real chart lets the controllers and the server do.
everything:
  - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
  - {nonResourceURLs: ["*"], verbs: ["*"]}
controller:
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: &read [get, list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create, list]}
  - {apiGroups: [apps], resources: [deployments], verbs: *read}
  - apiGroups: [argoproj.io]
    resources: [applications, applicationsets, appprojects]
    verbs: &manage [get, list, watch, create, update, patch, delete]
applicationSet:
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: *read}
  - {apiGroups: [""], resources: [events], verbs: [get, list, watch, create, patch]}
  - {apiGroups: [argoproj.io], resources: [appprojects], verbs: *read}
  - {apiGroups: [argoproj.io], resources: [applications, applicationsets, applicationsets/finalizers], verbs: *manage}
  - {apiGroups: [argoproj.io], resources: [applicationsets/status], verbs: [get, update, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [58ac56fa.applicationsets.argoproj.io]
    verbs: [get, create, update]
applicationSetAtHome:
  - {apiGroups: [""], resources: [configmaps], verbs: *manage}
  - {apiGroups: [apps, extensions], resources: [deployments], verbs: *read}
server:
  - {apiGroups: [""], resources: [configmaps, secrets], verbs: *manage}
  - {apiGroups: [""], resources: [events], verbs: [create, list]}
  - {apiGroups: [argoproj.io], resources: [applications, applicationsets, appprojects], verbs: *manage}
serverEverywhere:
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, patch, delete]}
  - {apiGroups: [""], resources: [events], verbs: [create, list]}
  - {apiGroups: [argoproj.io], resources: [applications, applicationsets], verbs: [list, watch, update]}
  - {apiGroups: [argoproj.io], resources: [workflows], verbs: [create]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create]}
serverWithNamespaces:
  - {apiGroups: [argoproj.io], resources: [applications], verbs: [create]}
