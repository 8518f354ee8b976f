apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: broker
spec:
  serviceName: broker
  selector:
    matchLabels: {app.kubernetes.io/name: broker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: broker}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: store
          image: redis:8.8
          command: [redis-server, --save, "", --requirepass, $(PASSWORD)]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: snapfind, key: STORE_PASSWORD}
          readinessProbe:
            tcpSocket: {port: 6379}
          resources:
            requests: {cpu: 100m, memory: 32Mi}
            limits: {memory: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: broker
spec:
  selector: {app.kubernetes.io/name: broker}
  ports:
    - {name: tcp-6379, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: broker
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: broker}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {snapfind/uses-broker: "true"}
      ports: [{port: 6379}]
