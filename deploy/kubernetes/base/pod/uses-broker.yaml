# Celery's own Redis.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {snapfind/uses-broker: "true"}
    spec:
      containers:
        - name: snapfind
          env:
            - name: SNAPFIND_BROKER_URL
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_BROKER_URL}
