# The Redis Cluster that holds the indexes, and the counts of the rate limits.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {snapfind/uses-redis: "true"}
    spec:
      containers:
        - name: snapfind
          env:
            - name: SNAPFIND_REDIS_URL
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_REDIS_URL}
