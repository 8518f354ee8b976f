# It has no password: the network policy is all that guards it.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: search
spec:
  serviceName: search
  selector:
    matchLabels: {app.kubernetes.io/name: search}
  template:
    metadata:
      labels: {app.kubernetes.io/name: search}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      containers:
        - name: store
          image: opensearchproject/opensearch:3.5.0
          env:
            - {name: discovery.type, value: single-node}
            - {name: node.store.allow_mmap, value: "false"} # needs no sysctl on the node
            - {name: OPENSEARCH_JAVA_OPTS, value: -Xms512m -Xmx512m}
            - {name: DISABLE_INSTALL_DEMO_CONFIG, value: "true"}
            - {name: DISABLE_SECURITY_PLUGIN, value: "true"}
          readinessProbe:
            httpGet: {path: /_cluster/health, port: 9200}
          volumeMounts:
            - {name: data, mountPath: /usr/share/opensearch/data}
          resources:
            requests: {cpu: 100m, memory: 1Gi}
            limits: {memory: 2Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  selector: {app.kubernetes.io/name: search}
  ports:
    - {name: tcp-9200, port: 9200}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: search
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: search}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {snapfind/uses-search: "true"}
      ports: [{port: 9200}]
