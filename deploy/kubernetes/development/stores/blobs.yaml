# SeaweedFS makes the bucket on the first write.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: blobs
spec:
  serviceName: blobs
  selector:
    matchLabels: {app.kubernetes.io/name: blobs}
  template:
    metadata:
      labels: {app.kubernetes.io/name: blobs}
    spec:
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      containers:
        - name: store
          image: chrislusf/seaweedfs:4.18
          command: [weed, server]
          args:
            - -dir=/data
            - -ip=127.0.0.1 # of its parts, only S3 checks keys, and only S3 is reachable
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=1000
            - -volume.max=100
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port.iceberg=0
          env:
            - name: AWS_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_S3_ACCESS_KEY}
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_S3_SECRET_KEY}
          readinessProbe:
            httpGet: {path: /status, port: 8333}
          volumeMounts:
            - {name: data, mountPath: /data}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: blobs
spec:
  selector: {app.kubernetes.io/name: blobs}
  ports:
    - {name: tcp-8333, port: 8333}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: blobs
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: blobs}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {snapfind/uses-blobs: "true"}
      ports: [{port: 8333}]
