apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: redis
spec:
  serviceName: redis
  selector:
    matchLabels: {app.kubernetes.io/name: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: redis}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: store
          image: redis:8.8
          command: [bash, /scripts/redis-cluster.sh]
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: snapfind, key: STORE_PASSWORD}
          workingDir: /data
          readinessProbe:
            exec:
              command: [test, -e, /data/formed]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: scripts, mountPath: /scripts}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 4Gi}
      volumes:
        - {name: data, emptyDir: {}}
        - name: scripts
          configMap: {name: redis-scripts}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
spec:
  selector: {app.kubernetes.io/name: redis}
  ports:
    - {name: tcp-7000, port: 7000}
    - {name: tcp-7001, port: 7001}
    - {name: tcp-7002, port: 7002}
    - {name: tcp-7003, port: 7003}
    - {name: tcp-7004, port: 7004}
    - {name: tcp-7005, port: 7005}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: redis}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {snapfind/uses-redis: "true"}
      ports: [{port: 7000, endPort: 7005}]
