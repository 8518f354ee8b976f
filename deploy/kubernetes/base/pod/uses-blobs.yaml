# The bucket. Without keys, the pod's workload identity is used.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {snapfind/uses-blobs: "true"}
    spec:
      containers:
        - name: snapfind
          env:
            - name: SNAPFIND_BLOBS_URL
              valueFrom:
                configMapKeyRef: {name: snapfind, key: SNAPFIND_BLOBS_URL}
            - name: SNAPFIND_S3_ENDPOINT
              valueFrom:
                configMapKeyRef: {name: snapfind, key: SNAPFIND_S3_ENDPOINT, optional: true}
            - name: SNAPFIND_S3_REGION
              valueFrom:
                configMapKeyRef: {name: snapfind, key: SNAPFIND_S3_REGION, optional: true}
            - name: SNAPFIND_S3_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_S3_ACCESS_KEY, optional: true}
            - name: SNAPFIND_S3_SECRET_KEY
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_S3_SECRET_KEY, optional: true}
