# The services exit, and are restarted, until this has run.
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  backoffLimit: 20 # the stores may still be starting
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: {app.kubernetes.io/name: migrate}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: snapfind
          args: [migrate]
          env:
            - name: SNAPFIND_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_ADMIN_KEY}
          resources:
            requests: {cpu: 250m, memory: 384Mi}
            limits: {memory: 1Gi}
