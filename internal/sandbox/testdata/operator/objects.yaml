serviceaccounts:
  apiVersion: v1
  metadata: {name: operator}
roles:
  apiVersion: rbac.authorization.k8s.io/v1
  metadata: {name: operator}
  rules: [{apiGroups: [""], resources: [configmaps], verbs: [list]}]
rolebindings:
  apiVersion: rbac.authorization.k8s.io/v1
  metadata: {name: operator}
  roleRef: {kind: Role, name: operator}
  subjects: [{kind: ServiceAccount, name: operator, namespace: default}]
configmaps:
  apiVersion: v1
  metadata: {name: operator}
  data: {state: slow, who: world}
services:
  apiVersion: v1
  metadata: {name: operator}
  spec:
    selector: {app: operator}
    ports: [{name: web, port: 80, targetPort: web}, {name: webhook, port: 443, targetPort: 9443}]
deployments:
  apiVersion: apps/v1
  metadata: {name: operator}
  spec:
    replicas: 2
    selector: {matchLabels: {app: operator}}
    template:
      metadata: {labels: {app: operator}}
      spec:
        serviceAccountName: operator
        containers:
          - {name: sidecar, image: "example.invalid/sidecar:1"}
          - name: operator
            image: example.invalid/operator:1
            command: [/operator, hello]
            args: [$(WHO), $(MEBIBYTES)]
            env:
              - {name: WHO, valueFrom: {configMapKeyRef: {name: operator, key: who}}}
              - {name: MEBIBYTES, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
              - {name: HTTP_PROXY, value: "http://proxy.invalid"}
            resources: {limits: {memory: 1Gi}}
            ports: [{name: web, containerPort: 8080}]
            readinessProbe: {httpGet: {path: /ready, port: web}}
            volumeMounts:
              - {name: settings, mountPath: /etc/operator}
              - {name: certs, mountPath: /certs}
        volumes:
          - {name: settings, configMap: {name: operator, items: [{key: state, path: mood}]}}
          - {name: certs, secret: {secretName: operator}}
