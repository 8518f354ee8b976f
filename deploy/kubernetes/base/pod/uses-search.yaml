# Elasticsearch or OpenSearch.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {snapfind/uses-search: "true"}
    spec:
      containers:
        - name: snapfind
          env:
            - name: SNAPFIND_SEARCH_URL
              valueFrom:
                secretKeyRef: {name: snapfind, key: SNAPFIND_SEARCH_URL}
